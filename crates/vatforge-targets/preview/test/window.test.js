// The page in a browser window: keys, history, sizes, and a file that was cut short.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bake } from '../../web/test/support/bakes.js';
import { choose, page, preview, screenshot, scrub, show, state, text } from './page.js';

const compared = preview(bake('scout', '--fps', '10', '--root-motion', 'extract'), '--source', 'scout.glb');
const shownTabs = () => page.locator('#findings:visible, #textures:visible, #details:visible').evaluateAll((all) => all.map(({ id }) => id));
const box = (id) => page.locator(`#${id}`).boundingBox();

test('Left and Right move between the tabs, and elsewhere between frames', async () => {
  await show(compared);
  await choose('tabs', 'Textures');
  await page.keyboard.press('ArrowRight');
  assert.deepEqual(await shownTabs(), ['details']);
  await page.keyboard.press('ArrowLeft');
  assert.deepEqual(await shownTabs(), ['textures']);
  assert.match(await text('clock'), /frame 0\.0/);
  await choose('shading', 'Clay');
  await page.keyboard.press('ArrowRight');
  assert.match(await text('clock'), /frame 1\.0/);
});

test('Space plays after a click on a button, and presses one that was tabbed to', async () => {
  await show(compared);
  await page.selectOption('#speed', '0.1');
  await page.click('#forward');
  await page.keyboard.press('Space');
  assert.equal(await page.getAttribute('#play', 'aria-label'), 'Pause');
  await page.keyboard.press('Space');
  assert.equal(await page.getAttribute('#play', 'aria-label'), 'Play');
  await scrub(0);
  await page.focus('#play');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Space');
  assert.match(await text('clock'), /frame 1\.0/);
  assert.equal(await page.getAttribute('#play', 'aria-label'), 'Play');
});

test('after Back, the controls agree with what is shown', async () => {
  await show(compared);
  await choose('tabs', 'Details');
  await choose('shading', 'Error');
  await choose('clips', 'Wave');
  await page.goto('about:blank');
  await page.goBack();
  assert.equal(await state(), 'ready');
  assert.deepEqual(await shownTabs(), [await page.inputValue('#tabs :checked')]);
  assert.equal(await page.isVisible('#legend'), (await page.inputValue('#shading :checked')) === 'heat');
  assert.equal(await text('clip-name'), await page.innerText('#clips label:has(:checked) span'));
});

test('a page that was cut short says so', async () => {
  for (const end of ['id="timeline"', 'id="payload"', 'data-file', 'importmap', 'viewer/main.js\';']) {
    assert.equal(await show(compared.slice(0, compared.lastIndexOf(end) + end.length + 1)), 'failed', end);
    assert.match(await text('notice'), /cut short/);
  }
});

for (const [width, height] of [[1200, 700], [830, 460], [360, 640]]) {
  test(`at ${width} x ${height}, the stage keeps its size and the readouts fit, whatever they say`, async () => {
    await page.setViewportSize({ width, height });
    await show(compared);
    await page.click('#worst');
    await choose('shading', 'Error');
    await page.waitForSelector('#peak:not(:empty)');
    await screenshot(`${width} x ${height}`);
    const sizes = async () => [(await box('stage')).height, (await box('timeline')).height];
    const before = await sizes();
    assert.ok(await page.locator('html, #clock, #keys').evaluateAll((all) => all.every((each) => each.scrollWidth <= each.clientWidth)));
    await page.locator('#clock, #error-on, #error-between').evaluateAll((all) => all.forEach((each) => (each.textContent = '0.000123 mm '.repeat(4))));
    assert.deepEqual(await sizes(), before);
  });
}

test('on a phone, neither the legend nor the title covers the model', async () => {
  await page.setViewportSize({ width: 360, height: 640 });
  await show(compared);
  await choose('shading', 'Error');
  const [summary, view, legend] = [await box('summary'), await box('view'), await box('legend')];
  assert.ok(summary.y + summary.height <= view.y && view.y + view.height <= legend.y && legend.y + legend.height <= 640);
  assert.ok(view.height >= 300);
});

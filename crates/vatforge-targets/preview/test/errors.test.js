// What the page says about errors, clips and jumps.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deflateSync } from 'node:zlib';
import { bake, edit } from '../../web/test/support/bakes.js';
import { choose, difference, open, page, picture, preview, screenshot, scrub, show, text, withPayload } from './page.js';

const scout = bake('scout', '--clip', 'Idle', '--clip', 'Walk', '--clip', 'Wave', '--fps', '5');
const compared = preview(scout, '--source', 'scout.glb');
const visibleClips = () => page.locator('#clips label:visible span').allTextContents();

/** The page with limits of 1 mm on frames and 20 mm between them, and each clip's errors made the same at every point. */
function withErrors(byClip) {
  return withPayload(compared, ({ errors, report, manifest }) => {
    Object.assign(report.metrics, { errorLimit: 0.001, errorLimitBetweenFrames: 0.02 });
    const points = deflateSync(Buffer.alloc(manifest.layout.points, 255)).toString('base64');
    byClip.forEach((clip, index) => {
      for (const [moments, metres] of Object.entries(clip)) errors[index][moments] = { worst: errors[index][moments].worst.map(() => metres), points };
    });
  });
}

const passing = { onFrames: 0.0005, betweenFrames: 0.01 };

test('each clip shows its worst error, marked when it is over either limit', async () => {
  await show(withErrors([passing, { ...passing, betweenFrames: 0.03 }, { ...passing, onFrames: 0.002 }]));
  const figures = await page.locator('#clips b').evaluateAll((all) => all.map(({ textContent, className }) => [textContent, className]));
  assert.deepEqual(figures, [['10 mm', ''], ['30 mm', 'over'], ['10 mm', 'over']]);
});

test('each curve is drawn against its own limit', async () => {
  await show(withErrors([passing, { onFrames: 0.002, betweenFrames: 0.03 }]));
  assert.deepEqual(await page.locator('#marks .limit').allTextContents(), ['limit on frames 1 mm', 'limit between 20 mm']);
  const top = (selector) => page.locator(`#plot ${selector}`).evaluate((path) => path.getBBox().y);
  const isOver = (series) => Promise.all([top(`.curve.${series}`), top(`.limit.${series}`)]).then(([curve, limit]) => curve < limit);
  assert.deepEqual([await isOver('on-frames'), await isOver('between-frames')], [false, false]);
  await choose('clips', 'Walk');
  assert.deepEqual([await isOver('on-frames'), await isOver('between-frames')], [true, true]);
});

test("a clip's own worst is in its worst gap", async () => {
  await show(withPayload(compared, ({ errors }) => (errors[0].betweenFrames.worst[3] = 1)));
  await page.click('#worst-here');
  assert.deepEqual([await text('clip-name'), await text('clock'), await text('error-between')], ['Idle', '0.70 / 2.00 s · frame 3.5', '1 m']);
});

test('the filter narrows the list, and a link in a finding still reaches any clip', async () => {
  await show(compared);
  await page.click('#filter');
  await page.keyboard.type('wA');
  assert.deepEqual(await visibleClips(), ['Walk', 'Wave']);
  await page.keyboard.type(' f');
  assert.deepEqual([await page.inputValue('#filter'), await visibleClips(), await page.isVisible('#no-clips')], ['wA f', [], true]);
  await page.locator('#findings a', { hasText: 'Walk' }).first().click();
  assert.deepEqual([await text('clip-name'), await visibleClips()], ['Walk', ['Idle', 'Walk', 'Wave']]);
  assert.equal(await page.inputValue('#clips :checked'), '1');
});

test('in a mixed crowd, each instance wears the error of its own clip', async () => {
  // The clips that the crowd mixes have next to no error, so only the middle instance may be pale.
  const loopsOnly = ({ manifest }) => (manifest.clips[2].loop = false);
  await show(withPayload(withErrors([{ betweenFrames: 1e-5 }, { betweenFrames: 1e-5 }, { betweenFrames: 0.05 }]), loopsOnly));
  await choose('clips', 'Wave');
  await page.fill('#crowd', '1');
  await choose('shading', 'Error');
  const paleWith = async (scope) => {
    await page.waitForSelector(`#peak-scope:text("${scope}")`);
    assert.equal(await text('peak'), '50 mm');
    return (await picture(`heat ${scope}`)).filter((red, i, all) => i % 4 === 0 && red > 170 && red > all[i + 2] + 50).length;
  };
  const alike = await paleWith('clip');
  await page.check('#mixed');
  const mixed = await paleWith('crowd');
  assert.ok(mixed > alike / 40 && mixed < alike / 4, `${mixed} pixels are pale, and ${alike} when all ten play one clip`);
});

test('a pause during a fade shows the frame that the timeline names', async () => {
  await open(scout);
  await page.evaluate(() => ['#play', '#clips [value="2"]', '#play'].forEach((control) => document.querySelector(control).click()));
  const paused = await picture('paused in a fade');
  assert.deepEqual([await text('clip-name'), await text('clock')], ['Wave', '0.00 / 1.60 s · frame 0.0']);
  await scrub(0.4);
  await scrub(0);
  assert.equal(difference(paused, await picture('after the fade')), 0);
});

test('jumps are marked, and the pose leaps at them', async () => {
  // The 6 frames of Walk become 2 regular ones and those of two jumps.
  await open(edit(scout, 'jumping', (json) => {
    json.requires = ['jumps'];
    json.clips = [{ ...json.clips[1], frameCount: 2, duration: 2, jumps: [0.5, 1.5] }];
  }));
  assert.match(await text('clips'), /2 jumps/);
  assert.equal(await page.getAttribute('#plot .jumps', 'd'), 'M0.25 0v1M0.75 0v1');
  const at = async (time) => (await scrub(time), picture(`jump ${time}`));
  const [early, before, after] = [await at(0.494), await at(0.497), await at(0.5)];
  assert.ok(difference(before, after) > 5 * difference(early, before) + 500);
  assert.equal(await text('clock'), '0.50 / 2.00 s · frame 0.3');
  await screenshot('jumps');
});

// The maths that needs no browser, against values worked out by hand.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Playback } from '../src/core/playback.js';
import { rootMotionBetween, speedForVelocity } from '../src/core/root-motion.js';
import { socketMatrix } from '../src/core/sockets.js';
import { clipTime, eventsBetween, framesAt } from '../src/core/time.js';
import { assertClose } from './support/close.js';

const events = [{ name: 'late', time: 1.5 }, { name: 'first', time: 0 }];
// Two metres forward, then a quarter turn to the left.
const track = [[0, 0, 0], [0, 2, 0], [0, 2, Math.PI / 2]];
const loop = { name: 'loop', firstFrame: 0, frameCount: 3, duration: 2, loop: true, interpolate: true, events, track, speed: 1 };
const once = { ...loop, name: 'once', loop: false, events: [...events, { name: 'end', time: 2 }], track: null };
const manifest = { clips: [loop, once] };
const names = (passed) => passed.map(({ name }) => name).join();

test('time wraps or clamps, and the very end of a loop is its last frame', () => {
  assertClose([-0.5, 2, 4.5].map((time) => clipTime(loop, time)), [1.5, 2, 0.5]);
  assertClose([-0.5, 4.5].map((time) => clipTime(once, time)), [0, 2]);
  assert.equal(clipTime({ ...loop, duration: 0 }, 3), 0);
});

test('frames blend unless the clip is stepped', () => {
  assert.deepEqual(framesAt(loop, 1.25), { frame: 1, next: 2, blend: 0.25 });
  assert.deepEqual(framesAt(loop, 0.9999), { frame: 1, next: 2, blend: 0 });
  assert.deepEqual(framesAt(loop, 2), { frame: 2, next: 2, blend: 0 });
  assert.deepEqual(framesAt({ ...loop, interpolate: false }, 0.75), { frame: 0, next: 1, blend: 0 });
});

test('no blend crosses a jump, and one on a frame takes its place', () => {
  // The regular frames are 0 to 4. The first jump has 5 and 6, and the second 7 and 8.
  const at = (jumps, time, interpolate = true) => Object.values(framesAt({ frameCount: 5, duration: 4, interpolate, jumps }, time));
  assertClose([0.5, 1.125, 1.2495, 1.375, 1.9375, 2.5].map((time) => at([1.25, 1.75], time)), [[0, 1, 0.5], [1, 5, 0.5], [6, 7, 0], [6, 7, 0.25], [8, 2, 0.75], [2, 3, 0.5]]);
  assertClose(at([1.25, 1.75], 1.375, false), [6, 7, 0]);
  for (const jump of [2 - 1e-9, 2, 2 + 1e-9]) {
    assertClose([1.75, 2.25, 3.5, 4].map((time) => at([jump, 4], time)), [[1, 5, 0.75], [6, 3, 0.25], [3, 7, 0.5], [8, 4, 0]]);
  }
});

test('the root and a socket leap at a jump', () => {
  const places = [0, 12, 1, 11];
  const clip = { ...loop, frameCount: 2, jumps: [1], track: places.map((x) => [x, 0, 0]) };
  const socket = { anchor: [0, 0, 0], frames: places.map((x) => [x, 0, 0, 0, 0, 0, 1, 1, 1, 1]) };
  assertClose([0.5, 1, 1.5].map((time) => socketMatrix(socket, { clip, time })[12]), [0.5, 11, 11.5]);
  assertClose([0.5, 1, 1.5, 2.5].map((time) => rootMotionBetween(clip, 0, time).x), [0.5, 11, 11.5, 12.5]);
});

test('events come in the order they are passed, forwards and backwards', () => {
  assert.equal(names(eventsBetween(loop, 0, 4)), 'first,late,first,late');
  assert.equal(names(eventsBetween(loop, 2, -0.6)), 'first,late,first,late');
  assert.equal(names(eventsBetween(once, 1, 50)), 'late,end');
  assert.equal(names(eventsBetween(loop, 1.5, 1.5)), '');
  assert.equal(eventsBetween(loop, 0, 1e9).length, 32);
});

test('each event is passed once a loop, through many epochs', () => {
  const playback = new Playback(manifest, 2);
  playback.play(1, 'once');
  const passed = [[], []];
  for (let step = 0; step < 8000; step++) {
    const since = playback.clock;
    playback.clock += 0.125;
    manifest.clips.forEach((clip, i) => passed[i].push(...eventsBetween(clip, playback.timeAt(i, since), playback.timeAt(i, playback.clock))));
    playback.moveEpochIfDue();
  }
  assert.equal(names(passed[0]), Array(500).fill('first,late').join());
  assert.equal(names(passed[1]), 'first,late,end');
});

test('a change of speed keeps the pose, and turns a finished clip round at once', () => {
  const playback = new Playback(manifest, 2);
  playback.play(1, 'once');
  playback.clock = 4.5;
  playback.setSpeed(0, 3);
  playback.setSpeed(1, -1);
  playback.clock += 0.25;
  assertClose([0, 1].map((i) => playback.poseAt(i).time), [1.25, 1.75]);
});

test('an interrupted fade goes on from its stronger side', () => {
  for (const [wait, from] of [[0.25, loop], [0.75, once]]) {
    const playback = new Playback(manifest, 1);
    playback.play(0, 'once', { fade: 1 });
    playback.clock += wait;
    assertClose(playback.poseAt(0).fading.weight, 1 - wait);
    playback.play(0, 'loop', { fade: 1 });
    assert.deepEqual(playback.poseAt(0).fading, { clip: from, time: wait, weight: 1 });
  }
});

test('root motion goes on from where each loop ended', () => {
  const move = (from, to) => Object.values(rootMotionBetween(loop, from, to));
  assertClose(move(0.25, 0.75), [0, 1, 0]);
  assertClose(move(0, 2.5), [1, 2, Math.PI / 2]);
  assertClose(move(2, 2.5), [0, 1, 0]);
  assertClose(move(0, 8), [0, 0, 2 * Math.PI]);
  assertClose(move(2.5, 0), [2, -1, -Math.PI / 2]);
  assertClose(Object.values(rootMotionBetween({ ...loop, loop: false }, 0, 9)), [0, 2, Math.PI / 2]);
});

test('a cross-fade slows the root from one clip to the other', () => {
  const playback = new Playback(manifest, 1);
  playback.play(0, 'once', { fade: 1 });
  playback.clock = 0.5;
  assertClose(playback.rootMotionAt(0, 0).z, 0.75);
});

test('playback speed is velocity over the clip speed', () => {
  assert.equal(speedForVelocity({ speed: 0.75 }, 1.5), 2);
  assert.equal(speedForVelocity({ speed: 0 }, 1.5), 1);
  assert.throws(() => speedForVelocity({ name: 'Walk' }, 1), /--root-motion extract/);
});

test('a socket turns the short way, about its anchor between frames, and about its origin in a fade', () => {
  // The second frame is turned 120 degrees about Z, and its quaternion has the other sign.
  const [sin, cos] = [Math.sin(Math.PI / 3), Math.cos(Math.PI / 3)];
  const socket = { anchor: [1, 0, 0], frames: [[0, 0, 0, 0, 0, 0, 1, 1, 1, 1], [0, 4, 0, 0, 0, -sin, -cos, 3, 1, 1], []] };
  const expected = [[2 * cos, 2 * sin, 0, 0], [-sin, cos, 0, 0], [0, 0, 1, 0], [-2 * cos, 2 - 2 * sin, 0, 1]];
  const clip = { ...loop, frameCount: 2, duration: 1 };
  assertClose(socketMatrix(socket, { clip, time: 0.5 }), expected);
  // The origin is at (-1, 0, 0) on the first frame, and at (3 cos, 4 - 3 sin, 0) on the second.
  const halfway = [(3 * cos - 1) / 2, (4 - 3 * sin) / 2, 0, 1];
  assertClose(socketMatrix(socket, { clip, time: 1, fading: { clip, time: 0, weight: 0.5 } }), [...expected.slice(0, 3), halfway]);
});

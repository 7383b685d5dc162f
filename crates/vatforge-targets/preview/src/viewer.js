// Joins the controls to the picture. The controls hold the settings, and a picture is drawn only when needed.
import { framesAt } from '../../web/src/core/time.js';
import { chosenAttribute, listAttributes } from './attributes.js';
import { Camera } from './camera.js';
import { selectClip } from './clip-list.js';
import { MAX_CROWD } from './crowd.js';
import { canvas, choice, counted, element, input, length, number, prefersStillness, showSwitch } from './dom.js';
import { listenToClipLinks } from './findings.js';
import { heatMap } from './heat.js';
import { listenToKeys } from './keys.js';
import { Overlay } from './overlay.js';
import { listParts, tickedParts } from './part-list.js';
import { RAMP } from './renderer.js';
import { clamp, middleOf, radiusOf } from './space.js';
import { showClip, showTime, worstTime } from './timeline.js';

/** @import { Mesh } from './mesh.js' */
/** @import { Bake } from './payload.js' */
/** @import { Renderer } from './renderer.js' */

const FADE_SECONDS = 0.25;
/** Longer gaps are a hidden tab or a stall, and the animation should not leap over them. */
const MAX_STEP_SECONDS = 0.25;

export class Viewer {
  #playing = false;
  #drawIsDue = false;
  /** @type {number | null} When the last picture was drawn, while one follows another. */
  #lastDrawn = null;
  #secondsPerPicture = 0;
  /** @type {Promise<unknown>} Heat maps are unpacked one after another, so the last asked for is the one shown. */
  #heatMapReady = Promise.resolve();

  /**
   * @param {Bake} bake
   * @param {Renderer} renderer
   * @param {Map<string, Mesh>} meshes By file name.
   * @param {(frame: number) => void} markFrame
   */
  constructor(bake, renderer, meshes, markFrame) {
    this.bake = bake;
    this.renderer = renderer;
    this.crowd = renderer.crowd;
    this.meshes = meshes;
    this.markFrame = markFrame;
    this.camera = new Camera(canvas('view'), () => this.#redraw());
  }

  start() {
    element('ramp').style.background = `linear-gradient(90deg, ${RAMP.map((color) => `rgb(${color})`)})`;
    listParts(this.bake.manifest);
    listAttributes(this.bake.manifest);
    this.#listen();
    this.#dress();
    this.#chooseClip();
    this.#setCount(1);
    this.#narrowUvs();
    this.#setPlaying(!prefersStillness());
    new ResizeObserver(() => this.#redraw()).observe(element('stage'));
    this.#redraw();
  }

  #listen() {
    /** @type {[string, string, () => void][]} */
    const handlers = [
      ['clips', 'change', () => this.#chooseClip()],
      ['play', 'click', () => this.#setPlaying(!this.#playing)],
      ['back', 'click', () => this.#step(-1)],
      ['forward', 'click', () => this.#step(1)],
      ['scrub', 'input', () => this.#pauseAt(Number(input('scrub').value))],
      ['worst', 'click', () => this.#goToWorst()],
      ['worst-here', 'click', () => this.#errors && this.#pauseAt(worstTime(this.crowd.clip, this.#errors))],
      ['crowd', 'input', () => this.#setCount(Number((10 ** Number(input('crowd').value)).toPrecision(2)))],
      ['count', 'change', () => this.#setCount(Number(input('count').value))],
      ['mixed', 'change', () => this.#mixClips()],
      ['parts', 'change', () => this.#dress()],
      ['mixed-parts', 'change', () => this.#dress()],
      ['tints', 'change', () => this.#dress()],
      ['half', 'change', () => this.#narrowUvs()],
      ['one-row', 'change', () => this.#narrowUvs()],
      ['lod', 'change', () => this.#narrowUvs()],
      ['shading', 'change', () => this.#showHeat()],
      ['moments', 'change', () => this.#showHeat()],
      ['fit', 'click', () => this.#fit()],
      ['view', 'dblclick', () => this.#fit()],
    ];
    for (const [id, type, handler] of handlers) element(id).addEventListener(type, handler);
    for (const type of ['input', 'change', 'click', 'dblclick', 'keydown']) document.addEventListener(type, () => this.#redraw());
    listenToKeys({ togglePlay: () => this.#setPlaying(!this.#playing), step: (direction) => this.#step(direction), fit: () => this.#fit() });
    listenToClipLinks((clip) => {
      selectClip(clip);
      element('stage').scrollIntoView({ block: 'nearest' });
    });
  }

  get #errors() {
    return this.bake.errors?.[this.crowd.clipIndex];
  }

  get #mesh() {
    return /** @type {Mesh} */ (this.meshes.get(input('lod').value));
  }

  #chooseClip() {
    this.crowd.clipIndex = Number(choice('clips'));
    this.crowd.seek(0, this.#playing ? FADE_SECONDS : 0);
    element('clip-name').textContent = this.crowd.clip.name;
    showClip(this.crowd.clip, this.#errors, this.bake.report.metrics);
    this.#showHeat();
    if (!this.camera.adjusted) this.#fit(this.camera.pitch);
  }

  #goToWorst() {
    const { metrics: { maxError = 0, maxErrorBetweenFrames = 0 }, worst, worstBetweenFrames } = this.bake.report;
    const place = maxErrorBetweenFrames > maxError ? worstBetweenFrames : worst;
    if (!place) return;
    selectClip(this.crowd.clips.findIndex(({ name }) => name === place.clip));
    this.#pauseAt(place.time);
  }

  /** @param {boolean} playing */
  #setPlaying(playing) {
    // A still picture must be the frame that the timeline names, and not a blend with the last clip.
    if (this.#playing && !playing) this.crowd.endFade();
    this.#playing = playing;
    element('play').setAttribute('aria-label', playing ? 'Pause' : 'Play');
  }

  /** @param {number} time */
  #pauseAt(time) {
    this.#setPlaying(false);
    this.crowd.seek(time);
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    this.#setPlaying(false);
    this.crowd.step(direction);
  }

  /** @param {number} wanted */
  #setCount(wanted) {
    const count = clamp(Math.round(wanted) || 1, 1, MAX_CROWD);
    this.crowd.count = count;
    input('count').value = String(count);
    input('crowd').value = String(Math.log10(count));
    input('crowd').setAttribute('aria-valuetext', String(count));
    input('mixed').disabled = count === 1;
    input('mixed-parts').disabled = count === 1;
    input('travel').disabled = count > 1;
    this.#showHeat();
    this.#fit();
  }

  #mixClips() {
    this.crowd.mixed = input('mixed').checked;
    this.crowd.seek(this.crowd.time);
    this.#showHeat();
  }

  #dress() {
    this.renderer.setLooks(this.crowd.looks({ parts: tickedParts(), mixesParts: input('mixed-parts').checked, isTinted: input('tints').checked }));
  }

  /** By default a larger crowd is seen from higher up. */
  #fit(pitch = 0.2 + 0.07 * Math.log10(this.crowd.count)) {
    const { clip, radius } = this.crowd;
    this.camera.fit(middleOf(clip.bounds), radiusOf(clip.bounds) + 0.55 * radius, pitch);
  }

  #narrowUvs() {
    const narrowing = choice('half');
    const canSuppose = narrowing !== 'off' && this.bake.manifest.layout.rowsPerFrame > 1;
    showSwitch('one-row', canSuppose);
    const simulation = { narrowing, oneRow: canSuppose && input('one-row').checked };
    const wrong = this.#mesh.narrowUvs(simulation);
    this.#shadowMesh.narrowUvs(simulation);
    const share = `${number(wrong)} of ${number(this.#mesh.vertices)} vertices`;
    const isExport = Boolean(this.bake.report.export);
    const [className, textContent] =
      narrowing === 'off' ? ['', `See what 16-bit UVs would do to ${isExport ? 'its conversion, which is shown here' : 'it'}.`]
      : simulation.oneRow ? [wrong ? 'broken' : 'safe', `In one row, which this bake avoids, ${share} would fetch a wrong texel.`]
      : isExport ? [wrong ? 'broken' : '', `Once it is converted, as shown here, ${share} fetch a wrong texel.`]
      : [wrong ? 'broken' : 'safe', wrong ? `${share} fetch a wrong texel.` : 'Safe: every vertex still fetches its own texel.'];
    Object.assign(element('half-verdict'), { className, textContent });
  }

  get #shadowMesh() {
    const { shadowMesh } = this.bake.manifest;
    // Up close a coarse caster would shade the fine mesh in blotches.
    return (this.crowd.count > 100 && shadowMesh && this.meshes.get(shadowMesh.file)) || this.#mesh;
  }

  #showHeat() {
    const moments = choice('moments') === 'onFrames' ? 'onFrames' : 'betweenFrames';
    const errors = choice('shading') === 'heat' && this.bake.errors?.map((clip) => clip[moments]);
    element('legend').hidden = !errors;
    if (!errors) return;
    const { shownClips } = this.crowd;
    this.#heatMapReady = this.#heatMapReady.then(async () => {
      const map = await heatMap(errors, shownClips, this.bake.manifest.layout.points);
      this.renderer.setHeatMap(map);
      element('peak-scope').textContent = `worst in the ${shownClips.length > 1 ? 'crowd' : 'clip'}`;
      element('peak').textContent = length(map.peak);
      this.#redraw();
    });
  }

  #redraw() {
    if (this.#drawIsDue) return;
    this.#drawIsDue = true;
    requestAnimationFrame((now) => {
      this.#drawIsDue = false;
      const seconds = (now - (this.#lastDrawn ?? now)) / 1000;
      if (this.#playing) this.crowd.advance(Math.min(seconds, MAX_STEP_SECONDS) * Number(input('speed').value));
      const moving = this.camera.glide(seconds) || this.#playing;
      this.#draw();
      this.#showStats(seconds);
      this.#lastDrawn = moving ? now : null;
      if (moving) this.#redraw();
    });
  }

  #draw() {
    const { crowd, renderer } = this;
    for (const id of ['view', 'overlay']) fitToScreen(canvas(id));
    const travels = Boolean(crowd.clip.track) && crowd.count === 1 && input('travel').checked;
    const travel = travels ? crowd.travel : { x: 0, z: 0, yaw: 0 };
    const values = chosenAttribute(this.bake.manifest);
    const look = { mesh: this.#mesh, shadowMesh: this.#shadowMesh, shading: choice('shading'), values, wireframe: input('wireframe').checked, travel };
    const overlay = new Overlay(canvas('overlay'), renderer.draw(this.camera, look), travel);
    if (travels) overlay.path(crowd, renderer.floor);
    if (input('bounds').checked) overlay.bounds(crowd.clip.bounds);
    if (input('sockets').checked) for (const socket of this.bake.manifest.sockets ?? []) overlay.socket(socket, crowd);
    showTime(crowd.clip, this.#errors, crowd.time);
    this.markFrame(crowd.clip.firstFrame + framesAt(crowd.clip, crowd.time).frame);
    if (document.body.dataset.state === 'loading') document.body.dataset.state = 'ready';
  }

  /** @param {number} seconds Since the last picture; zero after a rest. */
  #showStats(seconds) {
    const { count } = this.crowd;
    const stats = [counted(count * this.#mesh.triangles, 'triangle'), counted(this.#mesh.parts.length, 'draw call'), `grid ${length(this.renderer.cell)}`];
    const trust = this.#secondsPerPicture && seconds ? Math.min(2 * seconds, 1) : 1;
    this.#secondsPerPicture += (seconds - this.#secondsPerPicture) * trust;
    if (this.#playing && seconds) stats.push(`${Math.round(1 / this.#secondsPerPicture)} fps`);
    element('stats').textContent = stats.join(' · ');
  }
}

/** @param {HTMLCanvasElement} surface */
function fitToScreen(surface) {
  const [width, height] = [surface.clientWidth, surface.clientHeight].map((side) => Math.max(Math.round(side * Math.min(devicePixelRatio, 2)), 1));
  if (surface.width !== width || surface.height !== height) Object.assign(surface, { width, height });
}

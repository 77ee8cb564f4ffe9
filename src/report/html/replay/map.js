/** @import { Layers } from "./paint.js" */
/** @import { World } from "./world.js" */
import { find, fromTemplate, part } from "../page/dom.js";
import { clamp, plural, showNumber } from "../page/format.js";
import { freshCanvas } from "./canvas.js";
import { Painter } from "./paint.js";
import { TILE } from "./world.js";

/** Cell sizes, in CSS pixels. */
const CELL = { smallestWhole: 3.5, following: 14, largest: 56 };
const PAN_PIXELS = 60;
/** @type {Record<string, [right: number, down: number] | undefined>} */
const PAN_KEYS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

/** The map on its canvas. A map that is larger than the canvas scrolls to keep the player in sight. */
export class MapView {
  /** A cell's side in CSS pixels, once someone has zoomed. @type {number | undefined} */
  #zoom;
  #size = 1;
  /** The point of the map that is in the canvas's middle, in cells. */
  #centre = { x: NaN, y: NaN };
  #followedStep = -1;
  /** @type {Layers} */
  #layers = new Set();

  /** @param {World} world */
  constructor(world) {
    this.world = world;
    this.root = fromTemplate("stage");
    this.canvas = find(this.root, "canvas", HTMLCanvasElement);
    this.canvas.style.aspectRatio = String(clamp(world.width / world.height, 0.9, 2.5));
    const lacks = (/** @type {number} */ tile) => !world.landmarks.some((cell) => world.tiles[cell] === tile);
    part(this.root, "treasure-key").hidden = lacks(TILE.treasure);
    part(this.root, "exit-key").hidden = lacks(TILE.exit);
    part(this.root, "zoom-in").addEventListener("click", () => this.zoomBy(1.5));
    part(this.root, "zoom-out").addEventListener("click", () => this.zoomBy(1 / 1.5));
    part(this.root, "zoom-fit").addEventListener("click", () => this.zoomBy(0));
    this.#panOnDrag();
    this.canvas.addEventListener("keydown", (event) => {
      const way = PAN_KEYS[event.key];
      if (!way || event.altKey || !this.canvas.matches(".pans")) return;
      event.preventDefault();
      this.pan(...way);
    });
  }

  /** @param {World} world The same map, as another seat knows it. */
  follow(world) {
    this.world = world;
    this.#followedStep = -1;
  }

  /**
   * Moves a zoomed map by a few cells.
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.#centre.x += (right * PAN_PIXELS) / this.#size;
    this.#centre.y += (down * PAN_PIXELS) / this.#size;
    this.draw(this.#layers);
  }

  /** @param {number} factor 0 shows the whole map. */
  zoomBy(factor) {
    this.#zoom = Math.min(CELL.largest, this.#size * factor);
    this.#followedStep = -1;
    this.draw(this.#layers);
  }

  #panOnDrag() {
    let last = { x: 0, y: 0 };
    this.canvas.addEventListener("pointerdown", ({ pointerId, x, y }) => {
      this.canvas.setPointerCapture(pointerId);
      last = { x, y };
    });
    this.canvas.addEventListener("pointermove", ({ pointerId, x, y }) => {
      if (!this.canvas.hasPointerCapture(pointerId)) return;
      this.#centre.x -= (x - last.x) / this.#size;
      this.#centre.y -= (y - last.y) / this.#size;
      last = { x, y };
      this.draw(this.#layers);
    });
  }

  /** @param {Layers} layers */
  draw(layers) {
    const { world, canvas } = this;
    this.#layers = layers;
    const pen = freshCanvas(canvas);
    const whole = Math.min(canvas.width / world.width, canvas.height / world.height);
    const fitted = Math.min(CELL.largest, whole / devicePixelRatio);
    const wanted = this.#zoom ?? (fitted < CELL.smallestWhole ? CELL.following : 0);
    this.#size = Math.max(fitted, wanted);
    const exact = this.#size * devicePixelRatio;
    const size = exact < 3 ? exact : Math.floor(exact);

    const [row, column] = world.position(Math.max(0, world.player));
    const follows = this.#followedStep !== world.step;
    this.#followedStep = world.step;
    /** @type {(centre: number, player: number, pixels: number, cells: number) => number} */
    const aim = (centre, player, pixels, cells) => {
      const half = pixels / size / 2;
      if (2 * half >= cells) return cells / 2;
      if (!follows) return clamp(centre, half, cells - half);
      const isInSight = Math.abs(centre - player) < half;
      const near = isInSight ? clamp(centre, player - half / 2, player + half / 2) : player;
      return clamp(near, half, cells - half);
    };
    this.#centre = {
      x: aim(this.#centre.x, column + 0.5, canvas.width, world.width),
      y: aim(this.#centre.y, row + 0.5, canvas.height, world.height),
    };
    const x = Math.round(canvas.width / 2 - this.#centre.x * size);
    const y = Math.round(canvas.height / 2 - this.#centre.y * size);
    new Painter(pen, world, layers, { size, x, y }).paint();

    const place = `row ${showNumber(row + 1)}, column ${showNumber(column + 1)}`;
    part(this.root, "place").textContent = world.player < 0 ? "" : place;
    canvas.classList.toggle("pans", this.#size > fitted);
    this.root.classList.toggle("heated", layers.has("heat"));
    part(this.root, "most-visits").textContent = plural(world.mostVisits, "visit");
    part(this.root, "heat-key").hidden = !layers.has("heat");
    part(this.root, "walked-key").hidden = layers.has("heat") || world.map.hasTrails;
    part(this.root, "route-key").hidden = !layers.has("route");
  }
}

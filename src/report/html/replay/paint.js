// Draws one step of a world. The work depends on the canvas's size, not on the map's or the match's.

/** @import { World } from "./world.js" */
import { seatColour } from "../page/format.js";
import { colour } from "../page/theme.js";
import { traceCross, traceDiamond } from "./canvas.js";
import { MARK, TILE } from "./world.js";

/** @typedef {Set<string>} Layers The names of the switches that are on. */

/** The cell size, in CSS pixels, below which walls are whole cells and not lines. */
const LINED_WALLS = 7;
const TRAIL_STEPS = 40;
const HEAT_SHADES = 32;

/** @param {string} name */
function channels(name) {
  return (colour(name).match(/\d+/g) ?? []).slice(0, 3).map(Number);
}

/** @param {number[]} rgb */
function toPixel(rgb) {
  return new Uint32Array(new Uint8Array([...rgb, 255]).buffer)[0];
}

function heatPixels() {
  const [cool, hot] = [channels("heat-cool"), channels("heat-hot")];
  return Array.from({ length: HEAT_SHADES + 1 }, (_, shade) =>
    toPixel(cool.map((low, index) => low + ((hot[index] - low) * shade) / HEAT_SHADES)),
  );
}

export class Painter {
  static #scratch = document.createElement("canvas");

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {World} world
   * @param {Layers} layers
   * @param {{ size: number, x: number, y: number }} camera A cell's side, and the map's corner.
   */
  constructor(pen, world, layers, { size, x, y }) {
    this.pen = pen;
    this.world = world;
    this.layers = layers;
    this.size = size;
    this.x = x;
    this.y = y;
    this.top = Math.max(0, Math.floor(-y / size));
    this.left = Math.max(0, Math.floor(-x / size));
    this.bottom = Math.min(world.height, Math.ceil((pen.canvas.height - y) / size));
    this.right = Math.min(world.width, Math.ceil((pen.canvas.width - x) / size));
    this.hasLines = size >= LINED_WALLS * devicePixelRatio;
    /** The size of signs, which stay legible however small the cells. */
    this.sign = Math.max(size, 11 * devicePixelRatio);
  }

  paint() {
    if (this.bottom <= this.top || this.right <= this.left) return;
    this.pen.lineCap = this.pen.lineJoin = "round";
    this.#ground();
    this.#sight();
    if (this.hasLines) this.#walls();
    if (this.layers.has("route")) this.#route();
    const seats = [...this.world.players.keys()];
    if (!this.layers.has("heat")) seats.forEach((seat) => this.#trail(seat));
    else if (this.size >= 16 * devicePixelRatio) this.#counts();
    this.#landmarks();
    seats.forEach((seat) => this.#player(seat));
  }

  /**
   * @param {number} cell
   * @returns {[x: number, y: number]}
   */
  #middle(cell) {
    const [row, column] = this.world.position(cell);
    return [this.x + (column + 0.5) * this.size, this.y + (row + 0.5) * this.size];
  }

  /** @param {number} cell */
  #isNear(cell) {
    const [row, column] = this.world.position(cell);
    return (
      row >= this.top - 1 && row <= this.bottom && column >= this.left - 1 && column <= this.right
    );
  }

  /**
   * Whether the bot's view leaves out a rival's mark on a cell.
   * @param {number} seat
   * @param {number} cell
   */
  #hides(seat, cell) {
    return this.layers.has("view") && seat !== this.world.seat && !this.world.isInSight(cell);
  }

  /** Draws one pixel for each cell and stretches that. Cells smaller than a pixel are sampled. */
  #ground() {
    const { world, pen, size, top, left } = this;
    // The stride is odd, since an even one would sample only a maze's walls or only its corridors.
    const stride = Math.ceil(devicePixelRatio / size) | 1;
    const rows = Math.ceil((this.bottom - top) / stride);
    const columns = Math.ceil((this.right - left) / stride);
    const image = new ImageData(columns, rows);
    const pixels = new Uint32Array(image.data.buffer);
    const [fog, floor, walked, wall, fogWall] = ["fog", "floor", "walked", "wall", "fog-wall"].map(
      (name) => toPixel(channels(name)),
    );
    const heat = this.layers.has("heat") ? heatPixels() : null;
    const shadeScale = HEAT_SHADES / Math.log(Math.max(2, world.mostVisits));
    const unseenWall = this.layers.has("view") ? fog : fogWall;
    for (let row = 0, pixel = 0; row < rows; row++) {
      let cell = (top + row * stride) * world.width + left;
      for (let column = 0; column < columns; column++, cell += stride) {
        const isWall = !this.hasLines && world.tiles[cell] === TILE.wall;
        const visits = world.visits[cell];
        if (visits && (heat || !world.map.hasTrails))
          pixels[pixel++] = heat ? heat[Math.round(Math.log(visits) * shadeScale)] : walked;
        else if (world.isSeen(cell)) pixels[pixel++] = isWall ? wall : floor;
        else pixels[pixel++] = isWall ? unseenWall : fog;
      }
    }
    const scratch = Object.assign(Painter.#scratch, { width: columns, height: rows });
    scratch.getContext("2d")?.putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = size < 2 * devicePixelRatio;
    const side = stride * size;
    pen.drawImage(scratch, this.x + left * size, this.y + top * size, columns * side, rows * side);
  }

  #sight() {
    const { pen, size, world } = this;
    const [x, y] = this.#middle(world.player);
    pen.fillStyle = colour(this.layers.has("heat") ? "sight-on-heat" : "sight");
    for (const [top, left, rows, columns] of world.sight) {
      pen.fillRect(x + (left - 0.5) * size, y + (top - 0.5) * size, columns * size, rows * size);
    }
  }

  #walls() {
    const { pen, size, world } = this;
    const thickness = Math.round(size * 0.3);
    const inset = Math.round((size - thickness) / 2);
    for (const onlySeen of this.layers.has("view") ? [true] : [false, true]) {
      /** @type {(row: number, column: number) => boolean} */
      const isWall = (row, column) => {
        const cell = row * world.width + column;
        if (column >= world.width || world.tiles[cell] !== TILE.wall) return false;
        return !onlySeen || world.isSeen(cell);
      };
      pen.fillStyle = colour(onlySeen ? "wall" : "fog-wall");
      for (let row = Math.max(0, this.top - 1); row < this.bottom; row++) {
        for (let column = Math.max(0, this.left - 1); column < this.right; column++) {
          if (!isWall(row, column)) continue;
          const [x, y] = [this.x + column * size + inset, this.y + row * size + inset];
          const [across, down] = [isWall(row, column + 1), isWall(row + 1, column)];
          const isSolid = across && down && isWall(row + 1, column + 1);
          pen.fillRect(x, y, across ? size + thickness : thickness, isSolid ? size : thickness);
          if (down) pen.fillRect(x, y, thickness, size + thickness);
        }
      }
    }
  }

  #route() {
    const { pen, size } = this;
    const { route } = this.world;
    // The route is dotted, since dashes would fill each other's gaps where it doubles back.
    const radius = Math.max(size * 0.13, devicePixelRatio);
    const stride = Math.ceil(devicePixelRatio / size);
    pen.fillStyle = colour("route");
    for (let index = 0; index < route.length; index += stride) {
      if (!this.#isNear(route[index])) continue;
      const [x, y] = this.#middle(route[index]);
      if (!this.hasLines) {
        pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
        continue;
      }
      const [nextX, nextY] = this.#middle(route[index + 1] ?? route[index]);
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.arc((x + nextX) / 2, (y + nextY) / 2, radius, 0, 2 * Math.PI, true);
      pen.fill();
    }
  }

  /**
   * A trail that acts as a wall is drawn whole. Any other trail fades with age.
   * @param {number} seat
   */
  #trail(seat) {
    const { pen, size } = this;
    const { players, step, map } = this.world;
    const { path } = players[seat];
    pen.strokeStyle = colour(seatColour(seat));
    for (let age = (map.hasTrails ? step : Math.min(step, TRAIL_STEPS)) - 1; age >= 0; age--) {
      const [from, to] = [path[step - age - 1], path[step - age]];
      if (from < 0 || to < 0 || !this.#isNear(to) || this.#hides(seat, from)) continue;
      pen.lineWidth = Math.max(1, size * (map.hasTrails ? 0.45 : 0.26 * (1 - age / TRAIL_STEPS)));
      pen.beginPath();
      pen.moveTo(...this.#middle(from));
      pen.lineTo(...this.#middle(to));
      pen.stroke();
    }
  }

  #counts() {
    const { pen, world } = this;
    pen.font = `600 ${this.size * 0.5}px sans-serif`;
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.fillStyle = colour("ink");
    for (let row = this.top; row < this.bottom; row++) {
      for (let column = this.left; column < this.right; column++) {
        const cell = row * world.width + column;
        const visits = world.visits[cell];
        if (visits > 1) pen.fillText(String(visits), ...this.#middle(cell), this.size * 0.9);
      }
    }
  }

  #landmarks() {
    const { pen, world, sign } = this;
    pen.lineWidth = Math.max(1.5 * devicePixelRatio, sign * 0.09);
    world.players.forEach(({ path: [start] }, seat) => {
      if (start < 0 || this.#hides(seat, start)) return;
      pen.strokeStyle = colour(seatColour(seat));
      pen.beginPath();
      pen.arc(...this.#middle(start), sign * 0.34, 0, 2 * Math.PI);
      pen.stroke();
    });
    pen.fillStyle = colour("treasure");
    for (const cell of world.landmarks) {
      if (!this.#isNear(cell) || (this.layers.has("view") && !world.isSeen(cell))) continue;
      const [x, y] = this.#middle(cell);
      if (world.tiles[cell] === TILE.exit) {
        pen.strokeStyle = colour("good");
        pen.strokeRect(x - sign * 0.3, y - sign * 0.3, sign * 0.6, sign * 0.6);
      } else {
        pen.strokeStyle = colour("warning");
        traceDiamond(pen, x, y, sign * 0.5);
        if (!world.visits[cell]) pen.fill();
        pen.stroke();
      }
    }
  }

  /** @param {number} seat */
  #player(seat) {
    const { pen, world, sign } = this;
    const { path, marks } = world.players[seat];
    if (path[world.step] < 0 || this.#hides(seat, path[world.step])) return;
    const [x, y] = this.#middle(path[world.step]);
    const isInvalid = marks[world.step] === MARK.invalid;
    const collected = marks.indexOf(MARK.treasure);
    const isAlone = world.players.length === 1;
    pen.fillStyle = colour(isInvalid && isAlone ? "bad" : seatColour(seat));
    pen.strokeStyle = colour("card");
    pen.beginPath();
    pen.arc(x, y, sign * (isAlone ? 0.48 : 0.6), 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
    if (isInvalid || marks.lastIndexOf(MARK.out, world.step) >= 0) {
      traceCross(pen, x, y, sign * 0.18);
      pen.stroke();
    } else if (!isAlone) {
      pen.font = `700 ${sign * 0.75}px sans-serif`;
      pen.textAlign = "center";
      pen.textBaseline = "middle";
      pen.fillStyle = colour("card");
      pen.fillText(String(seat + 1), x, y + sign * 0.04);
    } else if (collected >= 0 && collected <= world.step) {
      pen.fillStyle = colour("treasure");
      traceDiamond(pen, x, y, sign * 0.28);
      pen.fill();
    }
  }
}

/** @import { PackedMap, PackedWalk } from "report" */

export const TILE = { floor: 0, wall: 1, treasure: 2, exit: 3 };
export const MARK = { treasure: "t", invalid: "x", out: "o", none: "." };

/** @param {number[]} differences */
function runningSums(differences) {
  let sum = 0;
  return Int32Array.from(differences, (difference) => (sum += difference));
}

/** A map and the walks on it as one seat knows them, unpacked so that any step is drawn at once. */
export class World {
  /**
   * @param {PackedMap} map
   * @param {PackedWalk[]} walks One for each seat.
   * @param {number} seat
   */
  constructor(map, walks, seat) {
    this.map = map;
    this.seat = seat;
    this.walk = walks[seat];
    this.width = map.width;
    this.height = map.height;
    this.route = runningSums(map.route);
    this.players = walks.map(({ path, marks }) => ({ path: runningSums(path), marks }));
    this.path = this.players[seat].path;
    this.step = -1;
    this.tiles = new Uint8Array(this.width * this.height);
    /** The treasures and exits. @type {number[]} */
    this.landmarks = [];
    /** For each cell, 1 more than the step that first showed it, or 0. */
    this.firstSeen = new Uint32Array(this.tiles.length);
    /** For each cell, how many steps have ended there so far. */
    this.visits = new Uint32Array(this.tiles.length);
    this.#unpackTiles();
    this.#findFirstSights();
    this.seek(this.path.length - 1);
    /** The visits of the busiest cell, in the whole match. */
    this.mostVisits = this.path.reduce((most, cell) => Math.max(most, this.visits[cell] ?? 0), 1);
  }

  #unpackTiles() {
    const { tiles, landmarks } = this;
    const bytes = atob(this.map.tiles);
    for (let cell = 0; cell < tiles.length; cell++) {
      tiles[cell] = (bytes.charCodeAt(cell >> 2) >> ((cell & 3) * 2)) & 3;
      if (tiles[cell] > TILE.wall) landmarks.push(cell);
    }
  }

  #findFirstSights() {
    const { firstSeen, width, walk } = this;
    /** @type {Map<number, number>} */
    const shapeFrom = new Map();
    this.path.forEach((player, step) => {
      if (shapeFrom.get(player) === walk.sight[step]) return;
      shapeFrom.set(player, walk.sight[step]);
      for (const [top, left, rows, columns] of walk.shapes[walk.sight[step]]) {
        for (let row = top; row < top + rows; row++) {
          const first = player + row * width + left;
          for (let cell = first; cell < first + columns; cell++) firstSeen[cell] ||= step + 1;
        }
      }
    });
  }

  /** @param {number} step */
  seek(step) {
    const { visits, path } = this;
    const counts = (/** @type {number} */ at) => Number(at <= this.walk.lastMove);
    for (; this.step < step; this.step++) visits[path[this.step + 1]] += counts(this.step + 1);
    for (; this.step > step; this.step--) visits[path[this.step]] -= counts(this.step);
  }

  /** The player's cell, or -1 if the game does not know it. */
  get player() {
    return this.path[this.step];
  }

  /** The rectangles that the player is shown now, measured from where it stands. */
  get sight() {
    return this.walk.shapes[this.walk.sight[this.step]];
  }

  /** @param {number} cell */
  isInSight(cell) {
    const [[row, column], [ownRow, ownColumn]] = [cell, this.player].map((at) => this.position(at));
    const [down, across] = [row - ownRow, column - ownColumn];
    return this.sight.some(
      ([top, left, rows, columns]) =>
        down >= top && down < top + rows && across >= left && across < left + columns,
    );
  }

  /** @param {number} cell */
  isSeen(cell) {
    const first = this.firstSeen[cell];
    return first !== 0 && first <= this.step + 1;
  }

  /**
   * @param {number} cell
   * @returns {[row: number, column: number]}
   */
  position(cell) {
    return [Math.floor(cell / this.width), cell % this.width];
  }
}

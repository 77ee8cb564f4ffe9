/** @import { Replay } from "report" */
import { find, pageData } from "../page/dom.js";
import { Player } from "./player.js";

const replay = /** @type {Replay} */ (pageData("replay"));
const player = new Player(find(document, "main", HTMLElement), [replay]);
addEventListener("hashchange", () => player.followLink());

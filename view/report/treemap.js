// The treemap, the list beside it, and the controls over both.

const LEVELS = ["", "library", "target", "template", "kernel"];
const MEASURE_NAMES = { packed: "In the package", stored: "Unpacked", decoded: "Decoded" };
const TITLE_HEIGHT = 22;
const SMALLEST_TILE = 3;
const MOST_LISTED = 200;

const allParts = buildParts();
const zoom = {
	part: allParts[0],
	/** @type {Measure} */
	measure: report.tree.is_packed ? "packed" : "stored",
	/** What the search found; null without one.
	 * @type {Part[] | null} */
	found: null,
	/** The found parts, and those that hold one.
	 * @type {Set<Part>} */
	lit: new Set(),
};

/** @param {Part} part */
function describePart(part) {
	const size = part[zoom.measure];
	return `${part.name}: ${asSize(size)}, ${asShare(size, allParts[0][zoom.measure])} of all`;
}

/** @param {Part} part */
function isDimmed(part) {
	const found = zoom.found;
	return !!found && !zoom.lit.has(part) && !trailOf(part).some(above => found.includes(above));
}

/** Zooms to a part, or to the parent of a leaf. The focus stays in `group`, on `focused` if that is shown.
 * @param {Part} part @param {HTMLElement} group @param {Part} focused */
function zoomTo(part, group, focused = part) {
	zoom.part = part.children.length || !part.parent ? part : part.parent;
	drawZoom();
	const buttons = [...group.querySelectorAll("button")];
	const button = buttons.find(candidate => candidate.title === describePart(focused)) || buttons[0];
	if (button) button.focus({ preventScroll: group.id === "map" });
}

/** In a tile, a name loses its namespaces, and a kernel its template's name.
 * @param {Part} part @param {number} width @param {boolean} isTall */
function tileLabel(part, width, isTall) {
	const name = part.depth < 3 || part.isOverhead ? part.name
		: part.name.replace(part.depth > 3 ? /^[^<]*(?=<)|\w+::/g : /\w+::/g, "");
	const hasRoom = width > (isTall ? 66 : Math.min(7 * name.length, 160) + 70);
	return element("span", isTall ? "label tall" : "label",
		element("b", "", name), hasRoom ? element("span", "", asSize(part[zoom.measure])) : "");
}

/** Adds the children of a part as tiles. Only the outermost are buttons.
 * @param {HTMLElement} into @param {Part} parent @param {Box} room @param {number} nesting */
function addTiles(into, parent, room, nesting) {
	const parts = ranked(parent.children, zoom.measure);
	layOut(parts.map(part => part[zoom.measure]), room).forEach((box, index) => {
		const part = parts[index];
		if (Math.min(box.width, box.height) < SMALLEST_TILE) return;
		const tile = element(nesting ? "span" : "button", `tile depth-${part.depth}`);
		const gap = nesting || parts.length > 40 ? 1 : 3;
		Object.assign(tile.style, {
			left: `${box.x}px`, top: `${box.y}px`,
			width: `${Math.max(box.width - gap, 1)}px`, height: `${Math.max(box.height - gap, 1)}px`,
		});
		tile.title = describePart(part);
		tile.classList.toggle("overhead", part.isOverhead);
		tile.classList.toggle("dimmed", isDimmed(part));
		tint(tile, part.target);
		const isOpen = part.children.length > (part.depth < 3 ? 0 : 1) && Math.min(box.width, box.height) > (nesting < 2 ? 54 : 140);
		if (box.width > 52 && box.height > TITLE_HEIGHT)
			tile.append(tileLabel(part, box.width, !isOpen && box.height > 44));
		if (isOpen)
			addTiles(tile, part, { x: 3, y: TITLE_HEIGHT, width: box.width - gap - 5, height: box.height - gap - TITLE_HEIGHT - 2 }, nesting + 1);
		if (!nesting) {
			tile.tabIndex = index ? -1 : 0;
			tile.setAttribute("aria-label", tile.title);
			tile.addEventListener("click", () => zoomTo(part, byId("map")));
		}
		into.append(tile);
	});
}

function drawMap() {
	const map = byId("map");
	map.replaceChildren();
	addTiles(map, zoom.part, { x: 0, y: 0, width: map.clientWidth + 3, height: map.clientHeight + 3 }, 0);
}

/** @param {Part} part @param {number} largest */
function listItem(part, largest) {
	const above = trailOf(part).slice(zoom.part.depth + 1, -1).map(step => step.name);
	const item = element("button", part.isOverhead ? "item overhead" : "item",
		element("span", "name", part.name, element("small", "", above.join(" \u203a "))),
		element("span", "amount", asSize(part[zoom.measure])), meter(part[zoom.measure], largest));
	item.title = describePart(part);
	item.tabIndex = -1;
	tint(item, part.target);
	item.addEventListener("click", () => zoomTo(part, byId("list")));
	return item;
}

function drawList() {
	const parts = ranked(zoom.found || zoom.part.children, zoom.measure);
	const size = parts.reduce((sum, part) => sum + part[zoom.measure], 0);
	const items = parts.slice(0, MOST_LISTED).map(part => listItem(part, parts[0][zoom.measure]));
	if (items.length) items[0].tabIndex = 0;
	byId("list-title").replaceChildren(
		element("b", "", zoom.found ? `${asCount(parts.length)} found` : `By ${LEVELS[zoom.part.depth + 1]}`),
		element("span", "", `${asSize(size)} \u00b7 ${asShare(size, allParts[0][zoom.measure])}`));
	byId("list").replaceChildren(...items,
		element("div", "note", parts.length > items.length ? `and ${asCount(parts.length - items.length)} smaller` : ""));
	byId("list").scrollTop = 0;
}

function drawTrail() {
	byId("trail").replaceChildren(...trailOf(zoom.part).map(part => {
		if (part === zoom.part) return element("b", "", part.name);
		const step = element("button", "", part.name);
		step.addEventListener("click", () => zoomTo(part, byId("map"), trailOf(zoom.part)[part.depth + 1]));
		return step;
	}));
}

// A search is of what lies below. Within something that it found, all is shown.
function search() {
	const words = /** @type {HTMLInputElement} */ (byId("search")).value.toLowerCase().split(/\s+/).filter(Boolean);
	const isWithin = trailOf(zoom.part).slice(1).some(part => words.every(word => part.name.toLowerCase().includes(word)));
	zoom.found = words.length && !isWithin ? findParts(zoom.part, words) : null;
	zoom.lit = new Set((zoom.found || []).flatMap(trailOf));
}

function drawZoom() {
	search();
	drawTrail();
	drawMap();
	drawList();
}

function drawMeasures() {
	const buttons = MEASURES.filter(measure => allParts[0][measure]).map(measure => {
		const button = element("button", "", MEASURE_NAMES[measure]);
		button.setAttribute("aria-pressed", String(measure === zoom.measure));
		button.addEventListener("click", () => {
			zoom.measure = measure;
			buttons.forEach(other => other.setAttribute("aria-pressed", String(other === button)));
			drawZoom();
		});
		return button;
	});
	byId("measures").append(...buttons);
}

function drawBytes() {
	const { tree } = report;
	const input = byId("search");
	byId("map-note").append([
		tree.is_packed && "The package's size is exact; how it is shared out is an estimate.",
		tree.has_kernels
			? "An entry is compressed as a whole, so a kernel's bytes are its share."
			: "This snapshot was saved without its kernels.",
		tree.omitted && "The smallest parts are summed up, and cannot be found by name.",
	].filter(Boolean).join(" "));
	moveByArrows(byId("map"));
	moveByArrows(byId("list"));
	input.addEventListener("input", drawZoom);
	document.addEventListener("keydown", event => {
		if (event.target === input || event.ctrlKey || event.metaKey || event.altKey) return;
		if (event.key === "/") {
			event.preventDefault();
			input.focus();
		} else if (event.key === "Escape" && zoom.part.parent) {
			zoomTo(zoom.part.parent, byId(byId("list").contains(document.activeElement) ? "list" : "map"), zoom.part);
		}
	});
	drawMeasures();
	drawZoom();
	window.addEventListener("resize", drawMap);
}

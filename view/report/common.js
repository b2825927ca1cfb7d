"use strict";
// The data, and what every section uses. Text reaches the page only as text nodes.

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {ReportData} */
const report = JSON.parse(byId("report").textContent || "");

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...(Node | string)} children
 */
function element(tag, classes, ...children) {
	const made = document.createElement(tag);
	if (classes) made.className = classes;
	made.append(...children);
	return made;
}

/**
 * @param {"col" | "row" | "colgroup"} scope
 * @param {string} classes
 * @param {...(Node | string)} children
 */
function heading(scope, classes, ...children) {
	const made = element("th", classes, ...children);
	made.scope = scope;
	return made;
}

/** Labels with their values, less those that have none.
 * @param {[string, string | undefined][]} pairs */
function facts(pairs) {
	return element("dl", "facts", ...pairs.flatMap(([label, value]) =>
		value ? [element("dt", "", label), element("dd", "", value)] : []));
}

/** @param {number} count */
function asCount(count) {
	return count.toLocaleString("en");
}

/** @param {number} count @param {string} noun */
function asMany(count, noun) {
	return `${asCount(count)} ${count === 1 ? noun : noun.replace(/y$/, "ie") + "s"}`;
}

/** As the command line writes it.
 * @param {number} bytes */
function asSize(bytes) {
	if (bytes < 1000) return `${bytes} B`;
	let value = bytes / 1024;
	let unit = 0;
	for (; value >= 999.5; unit++) value /= 1024;
	return `${value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0)}\u00a0${"KMGTPE"[unit]}iB`;
}

/** @param {number} change */
function asChange(change) {
	return change ? (change > 0 ? "+" : "\u2212") + asSize(Math.abs(change)) : "same";
}

/** Rounding never makes a part look like all or nothing.
 * @param {number} part @param {number} whole */
function asShare(part, whole) {
	const percent = whole ? 100 * part / whole : 0;
	if (part > 0 && percent < 1) return "<1%";
	return part < whole && percent > 99 ? ">99%" : `${Math.round(percent)}%`;
}

/** @param {string} path */
function baseName(path) {
	return path.split(/[/\\]/).filter(Boolean).pop() || path;
}

// A cubin and the PTX of one GPU share a hue, which turns with the GPU's age.
const gpuNumbers = [...new Set(report.all.targets.map(row => parseInt(row.target.replace(/^\D+/, ""))))]
	.sort((a, b) => a - b);

/** @param {HTMLElement} node @param {string} target */
function tint(node, target) {
	const rank = gpuNumbers.indexOf(parseInt(target.replace(/^\D+/, "")));
	if (rank < 0) return;
	const hue = 160 + (rank + 0.5) * Math.min(270 / gpuNumbers.length, 60) + (/[af]$/.test(target) ? 14 : 0);
	node.classList.add(target.startsWith("sm_") ? "cubin" : "ptx");
	node.style.setProperty("--hue", String(hue));
}

/** A bar that is that part of its track.
 * @param {number} part @param {number} whole */
function meter(part, whole) {
	const fill = element("i", "");
	fill.style.width = part ? `max(2px, ${100 * part / whole}%)` : "0";
	return element("span", "meter", fill);
}

/** Makes the buttons of a group one stop for Tab; the arrow keys move among them by where they lie.
 * @param {HTMLElement} group */
function moveByArrows(group) {
	/** @type {Record<string, [number, number] | undefined>} */
	const ways = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
	group.addEventListener("focusin", event => {
		for (const button of group.querySelectorAll("button"))
			button.tabIndex = button === event.target ? 0 : -1;
	});
	group.addEventListener("keydown", event => {
		const way = ways[event.key];
		if (!way || event.altKey || !(event.target instanceof HTMLButtonElement)) return;
		const from = event.target.getBoundingClientRect();
		let nearest = event.target;
		let least = Infinity;
		for (const button of group.querySelectorAll("button")) {
			const to = button.getBoundingClientRect();
			const across = [to.left - from.right, from.left - to.right];
			const down = [to.top - from.bottom, from.top - to.bottom];
			const ahead = (way[0] ? across : down)[way[0] + way[1] > 0 ? 0 : 1];
			const aside = Math.max(0, ...(way[0] ? down : across).map(gap => gap + 4));
			if (ahead > -2 && button !== event.target && ahead + 4 * aside < least) {
				least = ahead + 4 * aside;
				nearest = button;
			}
		}
		event.preventDefault();
		nearest.focus();
	});
}

/** Rows beyond the first few wait behind a button.
 * @param {HTMLElement[]} rows @param {number} few */
function foldRows(rows, few) {
	if (rows.length <= few + 2) return [];
	const button = element("button", "more", `Show ${asCount(rows.length - few)} more`);
	/** @param {boolean} isOpen */
	const fold = isOpen => {
		rows.slice(few).forEach(row => { row.hidden = !isOpen; });
		button.setAttribute("aria-expanded", String(isOpen));
		button.textContent = isOpen ? "Show fewer" : `Show ${asCount(rows.length - few)} more`;
	};
	button.addEventListener("click", () => fold(rows[few].hidden));
	fold(false);
	return [button];
}

// What changed since the baseline, and what could be cut.

/** @param {Change} change @param {number} largest */
function changeRow(change, largest) {
	const moved = change.after - change.before;
	const name = heading("row", "", change.name,
		change.remark ? element("span", `remark ${change.remark}`, change.remark) : "");
	name.title = change.name;
	return element("tr", moved > 0 ? "grew" : "shrank", name,
		...[change.before, change.after].map(size => element("td", "dim", size ? asSize(size) : "\u2013")),
		element("td", "moved", asChange(moved)),
		element("td", "swing", meter(Math.abs(moved), largest)));
}

/** @param {string} title @param {Change[]} changes @param {number} count of all that changed */
function changeCard(title, changes, count) {
	const largest = Math.max(...changes.map(change => Math.abs(change.after - change.before)));
	const rows = changes.map(change => changeRow(change, largest));
	const table = element("table", "change",
		element("thead", "", element("tr", "",
			...[title, "Before", "After", "Change"].map(text => heading("col", "", text)), element("td", ""))),
		element("tbody", "", ...rows));
	return element("div", "card", element("div", "scroll", table), ...foldRows(rows, 10),
		element("div", "note", !count ? "None changed in size."
			: count > rows.length ? `${asCount(count - rows.length)} more changed; fatscope diff lists them.` : ""));
}

/** @param {string[]} numbers */
function nameGpus(numbers) {
	return numbers.map(number => {
		const known = report.gpus.find(gpu => gpu.gpu === number);
		return known ? `${known.generation} ${number}` : number;
	}).join(", ");
}

/** @param {Changes} changes */
function gpuCard({ gpus, drivers }) {
	/** @type {Map<string, string[]>} */
	const moves = new Map();
	for (const { gpu, before, after } of drivers) {
		const move = `${before || "?"} \u2192 ${after || "?"}`;
		moves.set(move, [...(moves.get(move) || []), gpu]);
	}
	const list = facts([
		["GPUs lost", nameGpus(gpus.lost)],
		["GPUs gained", nameGpus(gpus.gained)],
		["Native to JIT", nameGpus(gpus.now_jit)],
		["JIT to native", nameGpus(gpus.now_native)],
		["Oldest driver", [...moves].map(([move, where]) => `${move} on ${where.join(", ")}`).join("; ")],
	]);
	const unchanged = report.problems.length
		? "GPUs are not compared, since part of the input was not read."
		: "The same GPUs are served, with the same drivers.";
	return element("div", gpus.lost.length ? "card wide loss" : "card wide", list.children.length ? list : unchanged);
}

/** @param {Changes} changes */
function drawChanges(changes) {
	/** @param {Change} change */
	const distance = change => Math.abs(change.after - change.before);
	const libraries = changes.libraries.slice().sort((a, b) => distance(b) - distance(a));
	const templates = changes.templates
		? changeCard("Template", changes.templates, changes.template_count || 0)
		: element("div", "card", "Templates are not compared: a snapshot was saved without its kernels.");
	templates.classList.add("wide");
	byId("baseline").replaceChildren("Unpacked bytes, against ", element("code", "", baseName(changes.path)), ".");
	byId("change-cards").append(gpuCard(changes), changeCard("Target", changes.targets, changes.targets.length),
		changeCard("Library", libraries, changes.library_count), templates);
}

/** @param {Saving} saving */
function savingCard(saving) {
	const shipped = saving.packed_bytes === null ? saving.stored_bytes : saving.packed_bytes;
	return element("div", "card saving",
		element("p", "gain", element("b", "", `About ${asSize(Math.abs(shipped))} ${shipped < 0 ? "more" : "less"}`),
			saving.packed_bytes === null ? "unpacked" : `in the package, and ${asSize(saving.stored_bytes)} less unpacked`),
		element("h3", "", saving.action),
		facts([["How", saving.how], ["Price", saving.price], ["Basis", saving.sampled ? "Measured on a sample of the entries." : ""]]));
}

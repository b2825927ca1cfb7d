// The matrix of builds by GPUs, and the reason for the chosen cell.

/** @type {Record<Verdict, {sign: string, meaning: string}>} */
const VERDICTS = {
	native: { sign: "\u2713", meaning: "will load" },
	jit: { sign: "JIT", meaning: "will load once the driver has compiled PTX" },
	uncertain: { sign: "?", meaning: "may or may not load" },
	partial: { sign: "\u00bd", meaning: "has kernels that will not load" },
	none: { sign: "\u2013", meaning: "will not load" },
};

/** @param {Build} build @param {Gpu} gpu @param {Cell} cell */
function showReason(build, gpu, cell) {
	const named = cell.exceptions || [];
	const unnamed = (cell.exception_count || 0) - named.length;
	byId("reason").replaceChildren(
		element("p", "answer", element("span", `tag ${cell.verdict}`, cell.verdict),
			element("span", "", element("b", "", `${gpu.generation} ${gpu.gpu}`),
				` (${gpu.example}): ${build.name} ${VERDICTS[cell.verdict].meaning}.`)),
		facts([
			["File", cell.file],
			["Why", cell.verdict === "native" ? "It has a cubin for this GPU wherever one is needed." : cell.why],
			["Except", named.join("; ") + (unnamed ? `; and ${asCount(unnamed)} more` : "")],
			[cell.verdict === "jit" ? "Better" : "Cure", cell.cure],
			["Driver", cell.driver ? `${cell.driver} at the least` : ""],
		]));
}

/** @param {Build} build @param {Gpu} gpu @param {Cell} cell */
function verdictButton(build, gpu, cell) {
	const isYes = cell.verdict === "native" || cell.verdict === "jit";
	const button = element("button", `cell ${cell.verdict}`,
		element("b", "", VERDICTS[cell.verdict].sign + (isYes && cell.exception_count ? "*" : "")),
		element("small", "", /^\d+$/.test(cell.driver || "") ? cell.driver || "" : ""));
	button.tabIndex = -1;
	button.setAttribute("aria-label", `${build.name} on ${gpu.generation} ${gpu.gpu}: ${cell.verdict}`);
	const choose = () => {
		for (const other of byId("matrix").querySelectorAll("[aria-current]"))
			other.removeAttribute("aria-current");
		button.setAttribute("aria-current", "true");
		showReason(build, gpu, cell);
	};
	button.addEventListener("focus", choose);
	button.addEventListener("click", choose);
	return button;
}

function generationHeadings() {
	/** @type {HTMLTableCellElement[]} */
	const headings = [];
	report.gpus.forEach((gpu, index) => {
		if (index && gpu.generation === report.gpus[index - 1].generation)
			headings[headings.length - 1].colSpan++;
		else
			headings.push(heading("colgroup", "generation", element("span", "", gpu.generation)));
	});
	return headings;
}

function drawVerdicts() {
	const matrix = byId("matrix");
	if (!report.builds.length) {
		matrix.append(element("p", "note", "This build has no kernels, so none can fail to load."));
		return;
	}
	const rows = report.builds.map(build => element("tr", build.baseline ? "baseline" : "",
		heading("row", "", build.name.includes("/") ? baseName(build.name) : build.name,
			element("small", "", build.baseline ? "baseline" : "")),
		...build.cells.map((cell, index) => element("td", "", verdictButton(build, report.gpus[index], cell)))));
	matrix.append(element("table", "matrix",
		element("thead", "",
			element("tr", "", element("td", "corner"), ...generationHeadings()),
			element("tr", "", element("td", ""), ...report.gpus.map(gpu => heading("col", "", gpu.gpu)))),
		element("tbody", "", ...rows)));
	moveByArrows(matrix);
	byId("legend").append(
		...Object.entries(VERDICTS).map(([verdict, { sign }]) =>
			element("span", "", element("i", verdict, sign), verdict)),
		element("span", "", "* with an exception"),
		report.omitted_builds ? `${asMany(report.omitted_builds, "more build")}: see fatscope check` : "");

	// The oldest GPU that loads natively is where a reader's questions start.
	const cells = report.builds[0].cells;
	const first = rows[0].querySelectorAll("button")[Math.max(cells.findIndex(cell => cell.verdict === "native"), 0)];
	first.tabIndex = 0;
	first.click();
	if (first.getBoundingClientRect().right > innerWidth)
		matrix.scrollLeft = first.getBoundingClientRect().left - innerWidth / 2;
}

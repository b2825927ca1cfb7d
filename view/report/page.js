// The head of the page, and the order in which the rest is drawn.

/** @param {string} label @param {string} value @param {...(Node | string)} remarks */
function figure(label, value, ...remarks) {
	return element("div", "figure", element("span", "", label), element("b", "", value), element("small", "", ...remarks));
}

/** @param {"package" | "code"} key @param {string} otherwise */
function growth(key, otherwise) {
	const { changes } = report;
	if (!changes || !changes.before[key]) return [otherwise];
	const moved = changes.after[key] - changes.before[key];
	if (!moved) return ["the same as before"];
	return [element("span", moved > 0 ? "grew" : "shrank", asChange(moved)), ` from ${asSize(changes.before[key])}`];
}

function drawFigures() {
	const whole = allParts[0];
	const served = report.gpus.filter(gpu => gpu.verdict === "native" || gpu.verdict === "jit");
	const jitted = served.filter(gpu => gpu.verdict === "jit").length;
	const drivers = served.flatMap(gpu => gpu.driver ? [gpu.driver] : []);
	const [oldest, newest] = [Math.min(...drivers), Math.max(...drivers)];
	byId("figures").append(
		report.tree.is_packed
			? figure("Package", asSize(whole.packed), ...growth("package", "as it is shipped"))
			: figure("Size", asSize(whole.stored), "of the files with device code"),
		figure("Device code", asSize(report.all.stored_bytes), ...growth("code", `${asSize(report.all.decoded_bytes)} decoded`)),
		figure("Targets", asCount(report.all.targets.length), `in ${asMany(report.library_count, "library")}`),
		figure("GPU types served", `${served.length} of ${report.gpus.length}`,
			jitted ? `${jitted} of them through the JIT` : served.length ? "all natively" : "for certain"),
		figure("Oldest driver", drivers.length ? String(oldest) : "\u2013", newest > oldest ? `up to ${newest}, by GPU` : ""));
}

function drawHead() {
	const own = report.builds.filter(build => !build.baseline);
	const title = own.length !== 1 && report.paths.length > 1
		? asMany(report.paths.length, "input")
		: baseName(own.length === 1 ? own[0].name : report.paths[0]);
	document.title = `${title} \u00b7 fatscope`;
	byId("title").textContent = title;
	byId("paths").textContent = report.paths.map(baseName).join(", ");
	byId("footer").textContent = `Written by fatscope ${report.version}, from the files alone: no GPU ran this code.`;
	byId("theme").addEventListener("click", () => {
		const { style } = document.documentElement;
		const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
		style.colorScheme = isDark ? "light" : "dark";
	});
}

function drawProblems() {
	const FEW = 8;
	const { problems } = report;
	byId("problems").hidden = !problems.length;
	byId("problems").append(element("b", "", "Incomplete: part of the input was not read or understood."),
		element("ul", "", ...problems.slice(0, FEW).map(problem => element("li", "", problem))),
		problems.length > FEW ? `and ${asCount(problems.length - FEW)} more` : "");
}

/** @param {string} id */
function removeSection(id) {
	for (const node of document.querySelectorAll(`#${id}, nav a[href="#${id}"]`)) node.remove();
}

drawHead();
drawProblems();
drawFigures();
drawVerdicts();
if (report.changes) drawChanges(report.changes);
else removeSection("changes");
if (report.advice.length) byId("advice-cards").append(...report.advice.map(savingCard));
else removeSection("advice");
drawTargets();
drawBytes();

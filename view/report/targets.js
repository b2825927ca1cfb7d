// Each library's targets, with their bytes and coverage.

/** @param {Library} library @param {string} target */
function coverageCell(library, target) {
	const row = library.targets.find(candidate => candidate.target === target);
	if (!row) return element("td", "absent", "\u2013");
	const isWhole = row.containers === library.containers;
	const cell = element("td", "", asSize(row.stored_bytes), meter(row.containers, library.containers),
		element("small", isWhole ? "" : "some",
			isWhole ? "all" : `${asCount(row.containers)} of ${asCount(library.containers)}`));
	tint(cell, target);
	return cell;
}

/** @param {Library} library */
function coverageRow(library) {
	const about = [asMany(library.containers, "container"), library.codecs, library.toolkit && `CUDA ${library.toolkit}`];
	return element("tr", "",
		heading("row", "", library.name, element("small", "", about.filter(Boolean).join(" \u00b7 "))),
		...report.all.targets.map(({ target }) => coverageCell(library, target)));
}

function drawTargets() {
	const rows = report.libraries.map(coverageRow);
	const unlisted = report.library_count - rows.length;
	const table = element("div", "scroll", element("table", "coverage",
		element("thead", "", element("tr", "", heading("col", "", "Library"),
			...report.all.targets.map(({ target }) => heading("col", "", target)))),
		element("tbody", "", ...rows),
		element("tfoot", "", ...(rows.length > 1 ? [coverageRow(report.all)] : []))));
	table.tabIndex = 0;
	byId("coverage").append(table, ...foldRows(rows, 10),
		element("div", "note", unlisted ? `The last row includes ${asMany(unlisted, "smaller file")}.` : ""));
}

// The tree of bytes: building it, searching it, and laying a level out in a box.

/** @type {Measure[]} */
const MEASURES = ["packed", "stored", "decoded"];

/** What the page has no room for is one part, so that children always add up to their parent.
 * @param {Part} parent @param {number} count */
function addOmitted(parent, count) {
	/** @type {Part} */
	const rest = { ...parent, name: `[${asCount(count)} smaller]`, parent, children: [], depth: parent.depth + 1, isOverhead: true };
	for (const child of parent.children)
		for (const measure of MEASURES) rest[measure] -= child[measure];
	parent.children.push(rest);
}

/** The root comes first. */
function buildParts() {
	const { labels, nodes } = report.tree;
	const FIELDS = 7;
	/** @type {Part[]} */
	const parts = [];
	for (let at = 0; at < nodes.length; at += FIELDS) {
		const [parentIndex, label, stored, decoded, packed, , isOverhead] = nodes.slice(at, at + FIELDS);
		const parent = at ? parts[parentIndex] : null;
		const depth = parent ? parent.depth + 1 : 0;
		const name = parent ? labels[label] : "All";
		const target = depth === 2 && !isOverhead ? name : parent ? parent.target : "";
		parts.push({ name, parent, children: [], depth, target, stored, decoded, packed, isOverhead: !!isOverhead });
		if (parent) parent.children.push(parts[parts.length - 1]);
	}
	parts.forEach((part, index) => {
		const omitted = nodes[index * FIELDS + 5];
		if (omitted && part.children.length) addOmitted(part, omitted);
	});
	return parts;
}

/** From the root down to the part itself.
 * @param {Part} part @returns {Part[]} */
function trailOf(part) {
	return part.parent ? [...trailOf(part.parent), part] : [part];
}

/** @param {Part[]} parts @param {Measure} measure */
function ranked(parts, measure) {
	return parts.filter(part => part[measure] > 0).sort((a, b) => b[measure] - a[measure]);
}

/** The outermost parts below `root` whose names hold every word, so that none counts twice.
 * @param {Part} root @param {string[]} words @returns {Part[]} */
function findParts(root, words) {
	return root.children.flatMap(part =>
		words.every(word => part.name.toLowerCase().includes(word)) ? [part] : findParts(part, words));
}

/** Squarified: a strip along the shorter side takes boxes for as long as they get squarer.
 * @param {number[]} sizes the largest first @param {Box} whole */
function layOut(sizes, whole) {
	/** @type {Box[]} */
	const boxes = [];
	let free = whole;
	let left = sizes.reduce((sum, size) => sum + size, 0);
	while (boxes.length < sizes.length) {
		const start = boxes.length;
		const isWide = free.width >= free.height;
		const [long, short] = isWide ? [free.width, free.height] : [free.height, free.width];
		/** @param {number} sum @param {number} smallest */
		const stretch = (sum, smallest) => {
			const thickness = long * sum / left;
			return Math.max(short * sizes[start] / sum / thickness, thickness / (short * smallest / sum));
		};
		let sum = sizes[start];
		let end = start + 1;
		while (end < sizes.length && stretch(sum + sizes[end], sizes[end]) <= stretch(sum, sizes[end - 1]))
			sum += sizes[end++];
		const thickness = long * sum / left;
		let along = 0;
		for (const size of sizes.slice(start, end)) {
			const length = short * size / sum;
			boxes.push(isWide
				? { x: free.x, y: free.y + along, width: thickness, height: length }
				: { x: free.x + along, y: free.y, width: length, height: thickness });
			along += length;
		}
		free = isWide
			? { ...free, x: free.x + thickness, width: free.width - thickness }
			: { ...free, y: free.y + thickness, height: free.height - thickness };
		left -= sum;
	}
	return boxes;
}

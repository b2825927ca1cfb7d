// What view/report*.c write into the page. It is no interface: only these scripts read it.

type Verdict = "native" | "jit" | "uncertain" | "partial" | "none";
type Measure = "packed" | "stored" | "decoded";

interface Gpu {
	gpu: string;
	generation: string;
	example: string;
	verdict: Verdict | null; // of all builds together
	driver: number | null;
}

interface Cell {
	verdict: Verdict;
	driver: string | null;
	file?: string;
	why?: string;
	cure?: string;
	exceptions?: string[]; // the first few
	exception_count?: number;
}

interface Build {
	name: string;
	baseline: boolean;
	cells: Cell[]; // by GPU
}

interface Library {
	name: string;
	codecs: string;
	toolkit: string | null;
	containers: number;
	stored_bytes: number;
	decoded_bytes: number;
	targets: { target: string; containers: number; stored_bytes: number }[];
}

interface Saving {
	action: string;
	how: string;
	price: string;
	stored_bytes: number;
	packed_bytes: number | null;
	sampled: boolean;
}

interface Change {
	name: string;
	remark: string;
	before: number;
	after: number;
}

interface Totals {
	package: number; // 0 if it is none
	code: number;
	driver_floor: number | null;
}

interface Changes {
	path: string;
	before: Totals;
	after: Totals;
	gpus: Record<"lost" | "gained" | "now_jit" | "now_native", string[]>;
	drivers: { gpu: string; before: number | null; after: number | null }[];
	targets: Change[];
	libraries: Change[];
	library_count: number;
	templates?: Change[];
	template_count?: number;
}

interface ReportData {
	version: string;
	paths: string[];
	problems: string[];
	gpus: Gpu[];
	builds: Build[];
	omitted_builds: number;
	all: Library;
	libraries: Library[];
	library_count: number;
	tree: {
		is_packed: boolean;
		has_kernels: boolean;
		omitted: number;
		labels: string[];
		// Seven for each node: parent, label, stored, decoded, packed, omitted children, is overhead.
		nodes: number[];
	};
	advice: Saving[];
	changes?: Changes;
}

// A node of the tree, as tree.js builds it.
interface Part extends Record<Measure, number> {
	name: string;
	parent: Part | null;
	children: Part[];
	depth: number;
	target: string; // that it lies in, or ""
	isOverhead: boolean;
}

interface Box {
	x: number;
	y: number;
	width: number;
	height: number;
}

// usage: node check-css.js FILE
// Fails on a syntax error, an unknown property, a value that does not fit, or an undefined variable.
"use strict";
const css = require("css-tree");
const fs = require("fs");

const path = process.argv[2];
const text = fs.readFileSync(path, "utf8");

function complain(line, message) {
	console.error(`${path}:${line}: ${message}`);
	process.exitCode = 1;
}

const tree = css.parse(text, { positions: true, onParseError: error => complain(error.line, error.message) });
css.walk(tree, {
	visit: "Declaration",
	enter({ property, value, loc }) {
		const variables = css.generate(value).match(/(?<=var\()--[\w-]+/g) || [];
		// The script sets the hue.
		for (const name of variables.filter(name => name !== "--hue" && !text.includes(`${name}:`)))
			complain(loc.start.line, `${name} is not defined`);
		if (property.startsWith("--")) return;
		const error = variables.length
			? css.lexer.checkPropertyName(property)
			: css.lexer.matchProperty(property, value).error;
		if (error) complain(loc.start.line, error.message);
	},
});

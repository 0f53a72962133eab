// Usage: ./run bench --benchmark_out=bench.json && node tools/chart.js bench.json > docs/limits.svg
// Draws throughput by limit from Google Benchmark's JSON.
import { readFileSync } from "node:fs";
import { parse, View } from "vega";
import { compile } from "vega-lite";

// With repetitions, the library writes a bare NaN for the spread of a counter that is always 0.
const json = readFileSync(process.argv[2], "utf8").replace(/: -?NaN/g, ": null");
/** @type {{benchmarks: {name: string, run_type: string, items_per_second: number}[]}} */
const { benchmarks } = JSON.parse(json);
const values = benchmarks.flatMap(({ name, run_type, items_per_second: rate }) => {
  const [, work, form, limit] = /^limits\/(\w+)\/(.+?)\/(\d+)\//.exec(name) ?? [];
  if (!work || run_type !== "iteration" || !rate) return [];
  const strategy = form === "fixed_workers/streaming" ? "bounded_map" : form;
  return [
    {
      work: work === "wait" ? "Work that waits" : "Work that computes",
      strategy,
      limit: Number(limit),
      rate,
    },
  ];
});

const strategy = /** @type {const} */ ({
  field: "strategy",
  type: "nominal",
  sort: null,
  title: null,
});
const { spec } = compile({
  data: { values },
  width: 300,
  height: 240,
  mark: { type: "line", point: { size: 60 } },
  encoding: {
    column: { field: "work", sort: null, title: null, header: { labelFontSize: 14 } },
    x: { field: "limit", type: "ordinal", axis: { labelAngle: 0 } },
    y: { field: "rate", aggregate: "median", type: "quantitative", title: "items a second" },
    color: strategy,
    shape: strategy,
  },
  resolve: { scale: { y: "independent" } },
});
console.log(await new View(parse(spec), { renderer: "none" }).toSVG());

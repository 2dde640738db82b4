import { InputError } from '@cuguard/core';

const SERIES = [
  { label: 'guards that stop (default)', colour: '#0b6bcb', pattern: /guarded ([\d.]+)x/ },
  { label: 'guards that skip', colour: '#d9822b', pattern: /skipping ([\d.]+)x/ },
  { label: 'compute-sanitizer', colour: '#6b7280', pattern: /sanitizer ([\d.]+)x/ },
];
const TICKS = [1, 2, 5, 10, 20, 50, 100, 200];
const [WIDTH, LEFT, TOP, ROW] = [840, 210, 78, 24];
const PIXELS_PER_DECADE = 235;

const xOf = (ratio: number) => (LEFT + PIXELS_PER_DECADE * Math.log10(ratio)).toFixed(1);
const dot = (x: string | number, y: number, colour: string) => `<circle cx="${x}" cy="${y}" r="5" fill="${colour}"/>`;
const line = (x1: string | number, y1: number, x2: string | number, y2: number, colour: string) =>
  `<path d="M${x1} ${y1}L${x2} ${y2}" stroke="${colour}"/>`;
const text = (x: string | number, y: number, words: string, anchor = 'start') =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${words.replace(/[<&]/g, (each) => `&#${each.charCodeAt(0)};`)}</text>`;

/** An SVG with a row for each kernel template in the benchmark's output, on a logarithmic axis. */
export function drawGuardCosts(output: string): string {
  const gpu = /^Kernel templates on ([^;,]*)/m.exec(output)?.[1];
  const rows = [...output.matchAll(/^ {2}(\S+) +\d+ µs unguarded.* skipping .*/gm)];
  if (!gpu || rows.length === 0) throw new InputError('that is not the output of the templates benchmark on a GPU');
  const bottom = TOP + ROW * (rows.length - 0.5);
  const marks = [
    text(16, 24, `A kernel's time, as a multiple of its time with no guards (${gpu})`),
    ...SERIES.flatMap(({ label, colour }, index) => [
      dot(LEFT + 200 * index, 46, colour),
      text(LEFT + 200 * index + 10, 50, label),
    ]),
    ...TICKS.flatMap((tick) => [
      line(xOf(tick), TOP - ROW / 2, xOf(tick), bottom, tick === 1 ? '#1f2328' : '#d8dce1'),
      text(xOf(tick), bottom + 18, `${tick}×`, 'middle'),
    ]),
    ...rows.flatMap(([row, name = ''], index) => {
      const y = TOP + ROW * index;
      const dots = SERIES.toReversed().flatMap(({ colour, pattern }) => {
        const ratio = pattern.exec(row)?.[1];
        return ratio === undefined ? [] : [dot(xOf(Number(ratio)), y, colour)];
      });
      return [line(LEFT, y, WIDTH - 16, y, '#eef0f2'), text(LEFT - 20, y + 4, name, 'end'), ...dots];
    }),
  ];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 32}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...marks,
    '</svg>\n',
  ].join('\n');
}

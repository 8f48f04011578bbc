// Seeded inputs: the same bytes on every run and machine.
import fs from "node:fs";
import path from "node:path";
import { crc32, deflateSync } from "node:zlib";

export type Files = Record<string, string | Buffer>;

export const NEEDLE = "amberFinch_7305";
/** The one file that a search should find, and the last in order, so that no search can stop early. */
export const planted = (folder: string): Files => ({ [`${folder}/planted.rare`]: `let ${NEEDLE} = 1;\n` });

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);
export const filesOf = (count: number, file: (index: number) => [string, string]): Files => Object.fromEntries(range(count).map(file));

export function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

function random(seed: number): (below: number) => number {
  return (below) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below);
}

const LATIN = "buffer count index value result options request parent token state Error Reader Path Item".split(" ");
export const MIXED = "τιμή μέγεθος δείκτης значение строка 结果 文件 データ größe été 🙂 value index".split(" ");

/** About `bytes` of lines that look like code, with `// MARK_0` as the middle one. */
export function source(bytes: number, words = LATIN): string {
  const pick = random(bytes);
  const word = () => words[pick(words.length)];
  const shapes = [
    () => `const ${word()}${pick(100)} = ${word()}.${word()}(${word()}, "${word()}");`,
    () => `if (${word()} > ${pick(10_000)}) return ${word()}_${word()};`,
    () =>
      `// ${range(3 + pick(8))
        .map(word)
        .join(" ")}`,
    () => "}",
  ];
  const lines: string[] = [];
  for (let size = 0; size < bytes; size += Buffer.byteLength(lines.at(-1)!) + 1) {
    lines.push("  ".repeat(pick(4)) + shapes[pick(shapes.length)]!());
  }
  lines.splice(lines.length >> 1, 0, "// MARK_0");
  return `${lines.join("\n")}\n`;
}

/** About `bytes` of valid Python or TypeScript, in functions of four lines, one of which returns MARK_0. */
export function program(bytes: number, extension: "py" | "ts"): string {
  const pick = random(bytes);
  const word = () => LATIN[pick(LATIN.length)];
  const define = (name: string, result: string) =>
    extension === "py"
      ? `def ${name}(${word()}, limit=${pick(100)}):\n    if ${word()}.${word()}("${word()}") > limit:\n        return ${result}\n\n`
      : `export function ${name}(${word()}: string, limit = ${pick(100)}) {\n  if (${word()}.${word()}("${word()}") > limit) return ${result};\n}\n\n`;
  const functions = [define("marked", "MARK_0")];
  for (let size = 0; size < bytes; size += functions.at(-1)!.length) functions.push(define(`step${functions.length}`, `[${word()}, ${word()}]`));
  return functions.reverse().join("");
}

export const megabyte = once(() => source(1e6));

/** Files of 20 to a folder, three folders deep, of `meanBytes` on average. */
export function tree(count: number, meanBytes: number): Files {
  const pick = random(count);
  const files = filesOf(count, (index) => {
    const start = pick(900_000);
    const name = `tree/p${Math.floor(index / 2000)}/m${Math.floor(index / 200) % 10}/d${Math.floor(index / 20) % 10}/f${index}.js`;
    return [name, megabyte().slice(start, start + pick(2 * meanBytes))];
  });
  return { ...files, ...planted("tree") };
}

export const folder = (count: number): Files => ({ ...filesOf(count, (index) => [`flat/f${index}.js`, "let a;\n"]), ...planted("flat") });

/** Ten chains of 30 folders. Each has 21 ignore rules, five files to search and five with the needle to skip. */
export function ignoredTree(): Files {
  const files = planted("tree");
  for (const index of range(300)) {
    const [here, level] = [`tree/c${index % 10}${"/d".repeat(index / 10)}`, Math.floor(index / 10)];
    const rules = range(5).flatMap((rule) => [`*.t${level}x${rule}`, `/out${rule}/`, `**/gen${level}/*.[ch]${rule}`, `!keep${rule}.*`]);
    files[`${here}/.gitignore`] = `${rules.join("\n")}\ncache-*-${level}\n`;
    for (const file of range(5)) {
      files[`${here}/f${file}.js`] = source(500);
      files[`${here}/f.t${level >> 1}x${file}`] = NEEDLE;
    }
  }
  return files;
}

/** A log whose last line is the needle. */
export function log(bytes: number): Files {
  const content = Buffer.alloc(bytes, megabyte());
  content.write(`\n${NEEDLE}\n`, bytes - NEEDLE.length - 2);
  return { "big.log": content };
}

/** A PNG of grey noise, which takes about a byte a pixel. */
export function png(side: number): Buffer {
  const pick = random(side);
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type: string, ...data: Buffer[]) => {
    const body = Buffer.concat([Buffer.from(type), ...data]);
    return [word(body.length - 4), body, word(crc32(body))];
  };
  const rows = Buffer.alloc(side * (side + 1)).map((_, at) => (at % (side + 1) ? pick(256) : 0));
  const header = chunk("IHDR", word(side), word(side), Buffer.from([8, 0, 0, 0, 0]));
  return Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), ...header, ...chunk("IDAT", deflateSync(rows)), ...chunk("IEND")]);
}

export function lay(workspace: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(workspace, name)), { recursive: true });
    fs.writeFileSync(path.join(workspace, name), content);
  }
}

// Capitals five pixels high, for the signs. Each digit is a row, in base 32.

/** @type {Record<string, string>} */
const ROWS = {
  A: "25755",
  B: "65656",
  C: "34443",
  E: "74647",
  F: "74644",
  H: "55755",
  I: "72227",
  K: "55655",
  L: "44447",
  N: "9db99",
  O: "25552",
  P: "65644",
  R: "65655",
  S: "34216",
  T: "72222",
  U: "55557",
  W: "hhlla",
  Y: "55222",
  X: "55255",
  " ": "00000",
};
/** @param {string} letter */
const widthOf = (letter) => ({ W: 5, N: 4, " ": 1 })[letter] ?? 3;

/** @param {string} text */
export const measure = (text) => [...text].reduce((sum, letter) => sum + widthOf(letter) + 1, -1);

/** Centred on `x`. @type {(pen: Pen, text: string, color: string, x: number, y: number) => void} */
export function write(pen, text, color, x, y) {
  let left = x - Math.ceil(measure(text) / 2);
  for (const letter of text) {
    const width = widthOf(letter);
    const rows = [...ROWS[letter]].map((row) => Number.parseInt(row, 32).toString(2).padStart(width, "0"));
    pen.stamp(rows.join(" "), { 1: color }, left, y);
    left += width + 1;
  }
}

// A click on a column's heading sorts by it: upwards, downwards, then as it was.

const NEXT = { none: "ascending", ascending: "descending", descending: "none" };
const words = new Intl.Collator(undefined, { numeric: true });

export function makeSortable(table) {
  const headings = [...table.tHead.rows[0].cells];
  const rows = [...(table.tBodies[0]?.rows ?? [])];
  for (const heading of headings) {
    const button = Object.assign(table.ownerDocument.createElement("button"), { className: "sort" });
    button.append(...heading.childNodes);
    heading.append(button);
    button.onclick = () => {
      const order = NEXT[heading.ariaSort ?? "none"];
      for (const other of headings) other.ariaSort = other === heading ? order : null;
      table.tBodies[0].append(...sorted(rows, heading.cellIndex, order));
    };
  }
  return table;
}

/** Numbers come before words, and cells that say nothing come last, whichever way it runs. */
function sorted(rows, column, order) {
  if (order === "none") return rows;
  const sign = order === "ascending" ? 1 : -1;
  const keyed = rows.map((row) => {
    const { dataset, textContent } = row.cells[column];
    const text = dataset.text ?? textContent;
    return { row, text, number: Number(dataset.number), rank: dataset.number ? 0 : text ? 1 : 2 };
  });
  keyed.sort((a, b) => a.rank - b.rank || sign * (a.rank ? words.compare(a.text, b.text) : a.number - b.number));
  return keyed.map(({ row }) => row);
}

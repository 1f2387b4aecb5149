import { strToU8, zipSync } from 'fflate';

/** Text, a plain number, a boolean, or a number with its format. */
type Cell = string | number | boolean | null | [value: number, format: string];

const MAIN = 'http://schemas.openxmlformats.org/spreadsheetml/2006/main';
const OFFICE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const escaped = (text: string) => text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
const links = (targets: [type: string, target: string][]) =>
  `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${targets
    .map(([type, target], at) => `<Relationship Id="rId${at + 1}" Type="${OFFICE}/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`;

/** An xlsx file with these sheets, of at most 26 columns. A name in brackets is a hidden sheet's. */
export function workbook(
  sheets: Record<string, Cell[][]>,
  { date1904 = false, activeTab = 0, merges = [] as string[] } = {},
): Buffer {
  const formats: string[] = [];
  const cell = (value: Cell, address: string) => {
    if (value === null) return '';
    if (typeof value === 'string') return `<c r="${address}" t="inlineStr"><is><t>${escaped(value)}</t></is></c>`;
    if (typeof value === 'boolean') return `<c r="${address}" t="b"><v>${Number(value)}</v></c>`;
    if (typeof value === 'number') return `<c r="${address}"><v>${value}</v></c>`;
    if (!formats.includes(value[1])) formats.push(value[1]);
    return `<c r="${address}" s="${formats.indexOf(value[1]) + 1}"><v>${value[0]}</v></c>`;
  };
  const row = (cells: Cell[], at: number) =>
    `<row r="${at + 1}">${cells.map((value, column) => cell(value, String.fromCharCode(65 + column) + (at + 1))).join('')}</row>`;
  const merged = merges.map((range) => `<mergeCell ref="${range}"/>`).join('');
  const names = Object.keys(sheets);
  const files: Record<string, string> = {};
  for (const [at, rows] of Object.values(sheets).entries())
    files[`xl/worksheets/sheet${at + 1}.xml`] =
      `<worksheet xmlns="${MAIN}"><sheetData>${rows.map(row).join('')}</sheetData><mergeCells>${merged}</mergeCells></worksheet>`;
  const listed = names.map(
    (name, at) =>
      `<sheet name="${escaped(name)}" sheetId="${at + 1}" r:id="rId${at + 1}"${name.startsWith('(') ? ' state="hidden"' : ''}/>`,
  );
  files['xl/workbook.xml'] =
    `<workbook xmlns="${MAIN}" xmlns:r="${OFFICE}"><workbookPr date1904="${Number(date1904)}"/><bookViews><workbookView activeTab="${activeTab}"/></bookViews><sheets>${listed.join('')}</sheets></workbook>`;
  const codes = formats.map((code, at) => `<numFmt numFmtId="${164 + at}" formatCode="${escaped(code)}"/>`);
  const styles = [0, ...formats.map((_, at) => 164 + at)].map((id) => `<xf numFmtId="${id}" applyNumberFormat="1"/>`);
  files['xl/styles.xml'] =
    `<styleSheet xmlns="${MAIN}"><numFmts>${codes.join('')}</numFmts><cellXfs>${styles.join('')}</cellXfs></styleSheet>`;
  files['xl/_rels/workbook.xml.rels'] = links([
    ...names.map((_, at): [string, string] => ['worksheet', `worksheets/sheet${at + 1}.xml`]),
    ['styles', 'styles.xml'],
  ]);
  files['_rels/.rels'] = links([['officeDocument', 'xl/workbook.xml']]);
  return Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([path, xml]) => [path, strToU8(xml)]))));
}

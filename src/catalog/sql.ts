import type { DatabaseSync, StatementSync } from 'node:sqlite';
import { getSystemErrorCode } from '../util/errors.js';

export type SqlValue = string | number | null;
type Parameters = SqlValue[] | [object];

/** Primary result codes, which an error has in `errcode`. `node:sqlite` does not export them. */
export const SQLITE = {
  PERM: 3,
  BUSY: 5,
  LOCKED: 6,
  READONLY: 8,
  IOERR: 10,
  CORRUPT: 11,
  FULL: 13,
  CANTOPEN: 14,
  NOTADB: 26,
};

/** SQLite compiles a statement again each time that a bare parameter is bound as its limit. */
const BOUND_LIMIT = /\bLIMIT (?:\?|@\w+)/g;

type RowFactory = (cells: unknown[]) => unknown;

/** A `StatementSync` with `returnArrays` set, which its declared types do not reflect. */
interface Statement extends Pick<StatementSync, 'columns' | 'setReadBigInts'> {
  all(...parameters: Parameters): unknown[][];
  get(...parameters: Parameters): unknown[] | undefined;
  iterate(...parameters: Parameters): IteratorObject<unknown[]>;
  run(...parameters: Parameters): { changes: number; lastInsertRowid: number };
}

interface PreparedStatement {
  statement: Statement;
  createRow: RowFactory;
}

/** The driver sets a row's properties one by one, which takes longer than most queries. A literal does not. */
function compileRowFactory(statement: Statement): RowFactory {
  const properties = statement.columns().map(({ name }, index) => `${JSON.stringify(name)}: cells[${index}]`);
  return new Function('cells', `return { ${properties} };`) as RowFactory;
}

const convertBigInts = (cells: unknown[]) =>
  cells.map((cell) => (typeof cell === 'bigint' ? Number(cell) : cell));

/**
 * The driver throws on an integer above 2^53, such as the microseconds of a file dated after the year 2255.
 * Each was stored from a number, so reading it as a `bigint` and converting it loses nothing.
 */
function* iterateWithBigInts(statement: Statement, parameters: Parameters): Generator<unknown[]> {
  statement.setReadBigInts(true);
  try {
    yield* statement.iterate(...parameters).map(convertBigInts);
  } finally {
    statement.setReadBigInts(false);
  }
}

/** Rethrows `error` unless a large integer caused it. */
function retryWithBigInts(
  error: unknown,
  statement: Statement,
  parameters: Parameters,
): Generator<unknown[]> {
  if (getSystemErrorCode(error) !== 'ERR_OUT_OF_RANGE') throw error;
  return iterateWithBigInts(statement, parameters);
}

function readFirstRow(statement: Statement, parameters: Parameters): unknown[] | undefined {
  try {
    return statement.get(...parameters);
  } catch (error) {
    const [cells] = retryWithBigInts(error, statement, parameters);
    return cells;
  }
}

/** Runs statements, preparing each at its first use. Table and column names must never come from users. */
export class Sql {
  private readonly statements = new Map<string, PreparedStatement>();

  constructor(private readonly database: DatabaseSync) {}

  private prepareStatement(text: string): PreparedStatement {
    let prepared = this.statements.get(text);
    if (!prepared) {
      const statement = this.database.prepare(text.replace(BOUND_LIMIT, '$& + 0'), {
        returnArrays: true,
        allowUnknownNamedParameters: true,
      }) as unknown as Statement;
      prepared = { statement, createRow: compileRowFactory(statement) };
      this.statements.set(text, prepared);
    }
    return prepared;
  }

  /** Makes `implementation` available to later statements as the SQL function `name`. */
  defineFunction(name: string, implementation: (text: string) => string): void {
    this.database.function(name, { deterministic: true }, (text) => implementation(String(text)));
  }

  findRow<Row>(text: string, ...parameters: Parameters): Row | undefined {
    const { statement, createRow } = this.prepareStatement(text);
    const cells = readFirstRow(statement, parameters);
    return cells && (createRow(cells) as Row);
  }

  /** For a row that must exist, such as the target of a reference or an aggregate. */
  getRequiredRow<Row>(text: string, ...parameters: Parameters): Row {
    const row = this.findRow<Row>(text, ...parameters);
    if (row === undefined) throw new Error(`the catalog has no row for: ${text} ${parameters.join()}`);
    return row;
  }

  listRows<Row>(text: string, ...parameters: Parameters): Row[] {
    return this.listTuples(text, ...parameters).map(this.prepareStatement(text).createRow) as Row[];
  }

  /** Returns the rows as arrays. */
  listTuples<Row extends unknown[]>(text: string, ...parameters: Parameters): Row[] {
    const { statement } = this.prepareStatement(text);
    try {
      return statement.all(...parameters) as Row[];
    } catch (error) {
      return retryWithBigInts(error, statement, parameters).toArray() as Row[];
    }
  }

  /** Returns the first column of each row. */
  listValues<Cell>(text: string, ...parameters: Parameters): Cell[] {
    return this.listTuples<[Cell]>(text, ...parameters).map(([cell]) => cell);
  }

  /** Returns the first column of the first row, or undefined if there is no row or the value is null. */
  findValue<Cell>(text: string, ...parameters: Parameters): Cell | undefined {
    const cells = readFirstRow(this.prepareStatement(text).statement, parameters);
    return (cells?.[0] ?? undefined) as Cell | undefined;
  }

  hasRow(text: string, ...parameters: Parameters): boolean {
    return readFirstRow(this.prepareStatement(text).statement, parameters) !== undefined;
  }

  /** Nothing may be written until the iteration ends. */
  iterateRows<Row>(text: string, ...parameters: Parameters): IteratorObject<Row> {
    const { statement, createRow } = this.prepareStatement(text);
    return iterateWithBigInts(statement, parameters).map((cells) => createRow(cells) as Row);
  }

  /** Returns the number of changed rows. */
  runStatement(text: string, ...parameters: Parameters): number {
    return this.prepareStatement(text).statement.run(...parameters).changes;
  }

  /** Returns the new row's id. */
  runInsert(text: string, ...parameters: Parameters): number {
    return this.prepareStatement(text).statement.run(...parameters).lastInsertRowid;
  }

  insertRow(table: string, row: object): number {
    const columns = Object.keys(row);
    const text = `INSERT INTO ${table} (${columns}) VALUES (${'?,'.repeat(columns.length - 1)}?)`;
    return this.runInsert(text, ...Object.values(row));
  }

  updateRow(table: string, id: number, fields: object): void {
    const text = `UPDATE ${table} SET ${Object.keys(fields).join(' = ?, ')} = ? WHERE rowid = ?`;
    this.runStatement(text, ...Object.values(fields), id);
  }
}

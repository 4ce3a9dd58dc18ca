/** Shapes that the browser modules share. */

export type Values = Uint8Array | Float32Array | Float64Array;
/** 1 for each row that is in. */
export type Mask = Uint8Array;
export type Direction = "x" | "y";
export type Range = [low: number, high: number];
export type Point = [x: number, y: number];
export type End = "low" | "high";
export type Mode = "replace" | "add" | "subtract";

/** A column. A category's values are positions in `levels`; missing is NaN. */
export interface Axis {
  key: string;
  name: string;
  levels: string[] | null;
  /** A category's codes from the axis's foot to its top, unless that is their own order. */
  order: number[] | null;
  /** Whether it is a number that is always 0 or 1. */
  flag: boolean;
  /** What 0 and 1 are then shown as. */
  flagNames: string[];
  /** Whether its numbers are days since 1970, and are shown as dates. */
  date: boolean;
  values: Values;
  min: number;
  max: number;
  whole: boolean;
  hasMissing: boolean;
  separation: number;
  /** Whether Surelens worked the values out, so that their last digits mean nothing. */
  computed: boolean;
}

export interface Brush {
  ranges: Range[];
  missing: boolean;
}
export type Brushes = Record<string, Brush>;

/** core/analysis/shared/steps.py describes how steps combine. */
export interface Step {
  op: "add" | "subtract" | "invert";
  brushes?: Brushes;
  rows?: string;
  words?: string;
}

/** Where one range sits in a selection. */
export interface Place {
  step: number;
  key: string;
  index: number;
}

/** What the user has arranged, kept with the analysis. */
export interface Arrangement {
  order: string[];
  hidden: string[];
  flipped: string[];
  log: string[];
  colour: string;
  panels: boolean;
  /** Whether the chart of the cases is in shifted paired coordinates, and not in parallel ones. */
  paired: boolean;
  /** Whether to draw all axes, and not only the most predictive that fit. */
  every: boolean;
  fit: boolean;
  lda: boolean;
  heatmap: string;
  projection: string;
}

export interface Colouring {
  /** For colours that are grades: the rows at both ends, which are drawn first, and a note for the legend. */
  extremes?: Uint32Array;
  note?: string;
  /** Each row's place in `palette`, whose last colour means missing. */
  index: Uint8Array;
  palette: string[];
  /** The levels' names, or the two ends of a ramp. */
  labels: string[];
  ramp: boolean;
  /** How much a row of each colour counts where colours blend, so that a rare class is not drowned. */
  weights: Float32Array;
}

/** The rows in a few groups, by their colour. */
export interface Groups {
  of: Uint8Array;
  count: number;
  colours: string[];
}

export interface Layer {
  columns: Float64Array[];
  facts: {
    levels?: string[];
    explained?: number[] | null;
    model?: string;
    rows?: string;
    isShare?: boolean;
    note?: string;
  };
}

/** A region drawn over the parallel coordinates, such as a hyperblock. */
export interface Band {
  colour: string;
  brushes: Brushes;
  /** Makes its bounds draggable: the edit to send, the feature's name for each axis with bounds, and its class. */
  edit?: { asked: EditRequest; features: Record<string, string>; code: number };
}

/** A case that need not be a row of the table: its value on some axes, or null where it is missing. */
export type Line = Record<string, number | null>;

/** One of the chart's panels. `code` is the class that it shows, or null for all rows. */
export interface Panel {
  name: string;
  code: number | null;
  top: number;
}

/** How a mode of the chart draws in one panel. */
export interface Painter {
  /** Returns whether the picture is final, so that no second pass would improve it. */
  rows(rows: Uint32Array, colouring: Colouring, style: { draft: boolean; strength: number }): boolean;
  oneCase(shown: number | Line, colour: string, width: number, dashes?: number[]): void;
  band(band: Band & { rows: Uint32Array }): void;
  /** Draws what a selection leaves as it is, such as each axis's distribution. */
  guides(): void;
}

/** What lies under the pointer: a row (or -1) with the position of the nearest axis, or a ribbon. */
export interface Hit {
  row: number;
  position?: number;
  ribbon?: { rows: Uint32Array; title: string; facts: [string, string][]; words: string };
}

/** What a page asks of a view, through the element's `data-config`. */
export interface Config {
  subset?: boolean;
  bands?: Band[];
  /** Draw these axes too, for as long as they are named. Without it, every axis of a band comes to stay. */
  axes?: string[];
  /** Draw these axes alone. */
  only?: string[];
  highlight?: { row: number | null; values: Line; neighbours: number[]; changes?: { values: Line; colour: string }[] };
  lines?: Line[];
  /** The query for the table under noise. */
  noise?: string;
  /** Dashed rows. In the parallel coordinates they take the place of those that the page marks in all views. */
  marks?: number[];
  /** Rows to draw as errors. */
  errors?: number[];
  /** Packed as in a `Step`: the rows that the page is about. */
  rows?: string;
  /** `meter_config` in components/rules/meter.py explains the parts. */
  meter?: { names: string[]; classes: string };
}

export interface View {
  configure?(config: Config): void;
}

/** An operation as a control asks for it; `edit` in components/widgets/controls.py explains the parts. */
export interface EditRequest {
  operation: string;
  topic: string | null;
  arguments: Record<string, unknown>;
  live?: Record<string, string>;
  into?: string;
  path?: string;
}

export interface Edit extends EditRequest {
  id: string;
  analysis: string;
  revision: string;
}

/** `Outcome` in core/analysis/edits.py explains the parts. */
export interface Receipt {
  id: string;
  endless?: boolean;
  refused?: string;
  stale?: boolean;
  redraws?: string | null;
  said?: string;
  remark?: string;
  open?: string;
  select?: Step[];
  value?: unknown;
  again?: Record<string, unknown>;
}

/** A field, as a card describes it. */
export interface FieldSpec {
  kind: "text" | "note" | "select" | "adder" | "checkbox" | "checks" | "slider";
  label: string;
  asked: EditRequest;
  value: unknown;
  /** Value and text. */
  options?: [value: string, text: string, heading?: string][];
  placeholder?: string;
  disabled?: boolean;
  eager?: boolean;
  onlyEnter?: boolean;
  bare?: boolean;
}

export interface Input {
  parts: HTMLElement[];
  /** Where one types, if one does. */
  box?: HTMLInputElement | HTMLTextAreaElement;
  describe(spec: FieldSpec): unknown;
  show(value: any): unknown;
  read(source?: HTMLInputElement): unknown;
}

export interface Job {
  id: string;
  status?: string;
  active: boolean;
  words: string;
  details?: string;
  progress: number | null;
  updates: number;
  /** Whether this card shows its progress, and whether it draws its partial results. */
  shown?: boolean;
  partial?: boolean;
}

export interface CardState {
  /** The last signal that it was drawn for. */
  seen: number;
  /** When each topic had last been edited by then, in any tab. */
  changes: Record<string, number>;
  jobs: Job[];
  problem?: string;
  stale?: boolean;
  /** Whether the analysis has been deleted. */
  gone?: boolean;
}

declare global {
  interface Window {
    dash_clientside: { set_props(id: string, props: object): void };
    dash_component_api: { getLayout(id: string): { props: Record<string, any> } | undefined };
    Plotly: {
      downloadImage(chart: Element | null, options: object): void;
      newPlot(element: Element, data: unknown, layout: object, config: object): void;
    };
    dash_ag_grid: { getApiAsync(id: string): Promise<any> };
  }
}

export interface Explanation {
  text: string;
  /** What may make the text incomplete or misleading, on one line each. */
  warnings: string[];
}

/** A status exactly as a CUDA library gave it. */
export interface Status {
  readonly library: string;
  readonly code: number;
  readonly name: string;
}

export interface SourceLocation {
  readonly file: string;
  readonly line: number;
}

export type Report = Pick<CudaError, 'message' | 'kind' | 'fatal' | 'status' | 'location' | 'facts'>;

/** A CUDA failure. Its message is the whole report, and its class says its kind. */
export class CudaError extends Error {
  override name = 'CudaError';
  /** What went wrong, such as "out_of_bounds". */
  readonly kind: string;
  /** Whether the CUDA context is lost, so that only a new process can use the GPU again. */
  readonly fatal: boolean;
  readonly status: Status;
  /** The call that noticed the failure. A kernel's own line is in the facts "file" and "line". */
  readonly location: SourceLocation;
  /** The values in the report, such as "kernel", "index" and "size". */
  readonly facts: Readonly<Partial<Record<string, string>>>;

  constructor(report: Report) {
    super(report.message);
    this.kind = report.kind;
    this.fatal = report.fatal;
    this.status = report.status;
    this.location = report.location;
    this.facts = report.facts;
  }
}

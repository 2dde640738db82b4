export const ExitCode = { fine: 0, drift: 1, findings: 1, badInput: 2, toolFailed: 3, cancelled: 130 } as const;

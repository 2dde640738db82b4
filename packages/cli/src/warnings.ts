import { describeFile } from '@cuguard/core';
import type { GenerateResult } from '@cuguard/generator';

export function printWarnings(warnings: GenerateResult['warnings']): void {
  for (const { file, line, message } of warnings) {
    console.error(`${file ? `${describeFile(file)}:${line}` : 'cuguard'}: warning: ${message}`);
  }
}

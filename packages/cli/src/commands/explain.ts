import { explain, readStream } from '@cuguard/postmortem';
import { ExitCode } from '../exit-code.ts';

function readStandardInput(): Promise<string> {
  if (process.stdin.isTTY) console.error('Paste the message, then press Ctrl-D on an empty line.');
  return readStream(process.stdin);
}

export async function explainCommand(words: string[]): Promise<number> {
  const { text, warnings } = await explain(words, readStandardInput);
  console.log(text);
  for (const warning of warnings) console.error(`cuguard: warning: ${warning}`);
  return ExitCode.fine;
}

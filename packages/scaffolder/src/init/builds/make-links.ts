// Finds where a makefile links a CUDA library without the runtime, which our headers call.
import { type Advice, CUDA_LIBRARY, adviceAt } from './change.ts';
import { type Makefile, definitionsOf, withDefinitions } from './makefile.ts';

export const LINKS_CUDA = new RegExp(String.raw`(?<![\w-])-l${CUDA_LIBRARY}(?![\w-])`);

/** nvcc links the runtime by itself, and a host compiler does not. */
export function missingRuntime(makefile: Makefile): Advice[] {
  const linking = makefile.lines.filter(({ code }) => LINKS_CUDA.test(code));
  if (linking.length === 0) return [];
  const recipes = makefile.lines.filter(({ isRecipe }) => isRecipe);
  const implicit = '$(CC) $(LDFLAGS) $(LDLIBS)';
  const lacksRuntime = (code: string) =>
    !/\s-c\s/.test(code) && !/cudart|(?:[\s/=@"]|^)nvcc\b(?!_)|\$[({]NVCC[)}]/.test(withDefinitions(code, makefile));
  return linking.flatMap((line) => {
    const reaches = (code: string) => code === line.code || definitionsOf(code, makefile).includes(line);
    const users = recipes.map(({ code }) => code).filter(reaches);
    const flag = LINKS_CUDA.exec(line.code);
    if (!flag || !(users.length > 0 ? users : [implicit].filter(reaches)).some(lacksRuntime)) return [];
    const message = `add -lcudart after ${flag[0]}, with -L and the toolkit's lib64 folder if the linker needs that.`;
    return adviceAt(line.part, line.start + flag.index, message);
  });
}

// The TypeScript that depends on the kernels and on the kinds of error. ts-morph is slow to load, so this is too.

import type { OutputFile } from '@cuguard/core';
import { IndentationText, Project, QuoteKind, type SourceFile, VariableDeclarationKind } from 'ts-morph';
import { freeName } from '../cpp.ts';
import { ERROR_KINDS } from './error-kinds.ts';
import type { Variant } from './variants.ts';

/** What C++ allows as a parameter's name, and a JavaScript module does not. */
const RESERVED =
  /^(arguments|await|debugger|eval|extends|finally|function|implements|import|in|instanceof|interface|let|null|package|super|typeof|var|with|yield)$/;

/** Each kind of error, with the name of its class. */
function errorKinds(): { kind: string; name: string; comment: string }[] {
  return Object.entries(ERROR_KINDS).map(([kind, comment]) => ({
    kind,
    name: `${kind.replace(/_error$/, '').replace(/(?:^|_)(\w)/g, (_, letter: string) => letter.toUpperCase())}Error`,
    comment,
  }));
}

function writeErrors(file: SourceFile): void {
  const kinds = errorKinds();
  file.addImportDeclaration({
    moduleSpecifier: './cuda-error.js',
    namedImports: ['CudaError', { name: 'Report', isTypeOnly: true }],
  });
  file.addClasses(
    kinds.map(({ kind, name, comment }) => ({
      name,
      isExported: true,
      extends: 'CudaError',
      docs: [comment],
      properties: [
        { name: 'name', hasOverrideKeyword: true, initializer: `'${name}'` },
        { name: 'kind', hasDeclareKeyword: true, isReadonly: true, type: `'${kind}'` },
      ],
    })),
  );
  file.addVariableStatement({
    declarationKind: VariableDeclarationKind.Const,
    declarations: [
      {
        name: 'CLASSES',
        type: 'Partial<Record<string, new (report: Report) => CudaError>>',
        initializer: (writer) =>
          writer.inlineBlock(() => {
            for (const { kind, name } of kinds) writer.writeLine(`${kind}: ${name},`);
          }),
      },
    ],
  });
  file.addFunction({
    name: 'errorFor',
    isExported: true,
    parameters: [{ name: 'report', type: 'Report' }],
    returnType: 'CudaError',
    statements: 'return new (CLASSES[report.kind] ?? CudaError)(report);',
  });
}

function typeOf({ form, array }: Variant['parameters'][number]): string {
  if (form === 'number') return array.startsWith('Big') ? 'number | bigint' : 'number';
  return { boolean: 'boolean', array, matrix: `Matrix<${array}>`, volume: `Volume<${array}>` }[form];
}

function methodFor({ kernel, parameters }: Variant) {
  const results = parameters.filter(({ isResult }) => isResult).map((each) => `${each.name}: ${typeOf(each)}`);
  return {
    name: kernel.includes(':') ? `'${kernel}'` : kernel,
    parameters: [
      { name: freeName('launch', parameters), type: 'Launch' },
      ...parameters.map((each) => ({
        name: RESERVED.test(each.name) ? freeName(`${each.name}_`, parameters) : each.name,
        type: typeOf(each),
      })),
    ],
    returnType: `Promise<${results.length > 0 ? `{ ${results.join('; ')} }` : 'Record<string, never>'}>`,
  };
}

function writeIndex(file: SourceFile, variants: Variant[]): void {
  const methods = variants.map(methodFor);
  const used = (names: string[]) => names.filter((name) => JSON.stringify(methods).includes(`"type":"${name}`));
  const types = {
    './detail/arguments.js': ['Matrix', 'Volume'],
    './detail/launch.js': ['Launch', 'LaunchOptions', 'Shape'],
  };
  file.addImportDeclarations([
    { moduleSpecifier: './detail/calls.js', namedImports: [{ name: 'Variant', isTypeOnly: true }, 'functionsFor'] },
    ...Object.entries(types)
      .map(([moduleSpecifier, names]) => ({ moduleSpecifier, isTypeOnly: true, namedImports: used(names) }))
      .filter(({ namedImports }) => namedImports.length > 0),
    { moduleSpecifier: './detail/errors.js', namedImports: ['errorFor'] },
  ]);
  file.addExportDeclarations([
    ...Object.entries(types).map(([moduleSpecifier, namedExports]) => ({
      moduleSpecifier,
      namedExports,
      isTypeOnly: true,
    })),
    {
      moduleSpecifier: './detail/cuda-error.js',
      namedExports: [
        'CudaError',
        ...['Report', 'SourceLocation', 'Status'].map((name) => ({ name, isTypeOnly: true })),
      ],
    },
    {
      moduleSpecifier: './detail/errors.js',
      namedExports: (writer) => {
        for (const { name } of errorKinds()) writer.newLine().indent().write(`${name},`);
        writer.newLine();
      },
    },
  ]);
  file.addInterface({
    name: 'Kernels',
    isExported: true,
    docs: ['Each call copies its arrays, runs off the event loop, and gives new arrays for those that are not const.'],
    methods,
  });
  file.addVariableStatement({
    declarationKind: VariableDeclarationKind.Const,
    declarations: [
      {
        name: 'VARIANTS',
        type: 'Variant[]',
        initializer: (writer) => {
          writer.write('[').indent(() => {
            for (const { kernel, signature, parameters } of variants) {
              writer.inlineBlock(() => {
                writer.writeLine(`kernel: '${kernel}',`).writeLine(`signature: '${signature}',`).write('parameters: [');
                writer.indent(() => {
                  for (const { name, form, array, isResult } of parameters)
                    writer.writeLine(
                      `{ name: '${name}', form: '${form}', array: '${array}', isResult: ${String(isResult)} },`,
                    );
                });
                writer.write('],');
              });
              writer.write(',').newLine();
            }
          });
          writer.write(']');
        },
      },
    ],
  });
  file.addFunction({
    name: 'bindKernels',
    isExported: true,
    docs: ['`addon` is what require() gives for the .node file that was built from addon.cpp.'],
    parameters: [{ name: 'addon', type: 'unknown' }],
    returnType: 'Kernels',
    statements: 'return functionsFor(addon, VARIANTS, errorFor) as Kernels;',
  });
}

export function renderTypeScript(variants: Variant[]): OutputFile[] {
  const project = new Project({
    useInMemoryFileSystem: true,
    skipLoadingLibFiles: true,
    manipulationSettings: { indentationText: IndentationText.TwoSpaces, quoteKind: QuoteKind.Single },
  });
  const [errors, index] = [
    project.createSourceFile('/node/detail/errors.ts'),
    project.createSourceFile('/node/index.ts'),
  ];
  writeErrors(errors);
  writeIndex(index, variants);
  index.formatText({ indentSize: 2 });
  return [errors, index].map((file) => ({ path: file.getFilePath().slice(1), content: file.getFullText() }));
}

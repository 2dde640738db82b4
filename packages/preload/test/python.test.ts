// Python's frames, in each interpreter of CUGUARD_TEST_PYTHONS or else in python3. ctypes calls the stand-in driver
// with the GIL released, as PyTorch calls the real one.
import { utimesSync } from 'node:fs';
import path from 'node:path';
import { cuguard, markedLine, runJson, scratch, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { FAULTY, HEALTHY, SILENT, machine } from './stand-in.ts';

const LIBRARY = `
import ctypes
driver = ctypes.CDLL("libcuda.so.1")
driver.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0)
name = ctypes.create_string_buffer(b"_Z9wild_loadPKfPfl")

def launch(faults, grid=4):
    values = (ctypes.c_void_p * 1)(ctypes.addressof(flag := ctypes.c_int(faults)))
    driver.cuLaunchKernel(name, grid, 1, 1, 64, 1, 1, 0, None, values, None)

def layer(faults):
    launch(False, grid=3)
    launch(faults)
`;

const SCRIPT = `
import os, sys, threading
sys.path.insert(0, os.path.join(os.path.dirname(__file__), "site-packages"))
from library import launch, layer
bad = "HEALTHY" not in os.environ

def steps():
    for step in range(300):
        launch(False)
        yield launch(bad and step == 290)  # guilty
        launch(False)

def lines():
    list(steps())  # calls

def threads():
    thread = threading.Thread(target=lines)
    thread.start()
    thread.join()

def freed_code():
    for count in range(40):
        exec(compile("\\n" * count + "launch(bad and count == 30)", "cell.py", "exec"))

def similar_files():
    for count in range(40):
        exec(compile("launch(bad and count == 30)", f"step{count + 10}.py", "exec"))

def relative():
    os.chdir(os.path.dirname(__file__))
    exec(compile("launch(bad)", "step.py", "exec"))

def one_line():
    for step in range(3000):
        layer(bad and step == 2990)  # one-line

def refused():
    launch(False, grid=0 if bad else 1)  # refused

globals()[sys.argv[1]]()
`;

const folder = scratch({ 'site-packages/library.py': LIBRARY, 'step.py': 'launch(bad)', 'né "😀".py': SCRIPT });
const script = path.join(folder, 'né "😀".py');
const at = (mark) => ({ file: script, line: markedLine(script, mark) });

describe.for(process.env.CUGUARD_TEST_PYTHONS?.split(':') ?? ['python3'])('%s', (python) => {
  const minor = Number(/^Python 3\.(\d+)/.exec(succeed(python, ['--version']).stdout)[1]);
  const blame = (scenario) => runJson([python, script, scenario], FAULTY).report.processes[0].stops[0].launches;

  test.for(['lines', 'threads', 'freed_code', 'refused'])('healthy %s passes', (scenario) => {
    expect(cuguard(['run', python, script, scenario], HEALTHY)).toMatchObject(SILENT);
  });

  if (minor < 10 || minor > 13) {
    test('is not known, so a fault is reported with a warning', () => {
      const { exit, stderr } = cuguard(['run', python, script, 'lines'], FAULTY);
      expect(exit).toBe(134);
      expect(stderr).toMatch(
        new RegExp(`in kernel wild_load[^]*warning: the frames of Python 3.${minor} cannot be read`),
      );
    });
    return;
  }

  test.for(['lines', 'threads'])("%s: the user's line leads, and the library's is in the stack", (scenario) => {
    const [launch, ...others] = blame(scenario);
    expect(others).toEqual([]);
    expect(launch).toMatchObject({
      ...at('guilty'),
      function: 'steps',
      label: 'confirmed',
      source: expect.stringContaining('yield'),
    });
    expect(launch.stack.filter(({ module }) => module === null).slice(0, 3)).toMatchObject([
      { function: 'launch', own: false },
      at('guilty'),
      at('calls'),
    ]);
  });

  test("a library's launches for one line of the user's need few marks", () => {
    const { stdout: marks } = cuguard(
      ['run', python, script, 'one_line'],
      machine({ STAND_IN_SHOWS_MARKS: '1', HEALTHY: '1' }),
    );
    expect(marks).toBe('mark\n'.repeat(Math.floor(6000 / 256)));
    expect(blame('one_line')).toMatchObject([{ ...at('one-line'), label: 'confirmed' }]);
  });

  test('code that has been freed is not taken for that which got its address', () => {
    expect(blame('freed_code')).toMatchObject([{ file: 'cell.py', line: 31, label: 'confirmed' }]);
    expect(blame('similar_files')).toMatchObject([{ file: 'step40.py', label: 'confirmed' }]);
  });

  test('a relative name is found in the folder that the program was in, and an edited file is not quoted', () => {
    const step = path.join(folder, 'step.py');
    utimesSync(step, 1, 1);
    expect(blame('relative')).toMatchObject([{ file: step, source: 'launch(bad)' }]);
    utimesSync(step, 2 ** 32, 2 ** 32);
    expect(blame('relative')).toMatchObject([{ file: step, source: null }]);
  });

  test('a refused launch has its line', () => {
    expect(runJson([python, script, 'refused'], FAULTY)).toMatchObject({
      exit: 1,
      report: { failures: [{ place: at('refused') }] },
    });
  });
});

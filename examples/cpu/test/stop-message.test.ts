// A guard words its assertion on the device, where there is no sprintf. Here that code is compiled for the host.
import path from 'node:path';
import { scratch } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { buildForCpu, once, runWith } from './support.ts';

const SOURCE = `#include <cuguard/device.cuh>
int main(int, char** argv) {
  using namespace cuguard::detail;
  const double value = std::atof(argv[1]);
  unsigned long long bits;
  std::memcpy(&bits, &value, sizeof bits);
  char text[32] = "";
  write_value(text, value_form::real, bits);
  std::fputs(text, stdout);
}`;
const program = once(() => buildForCpu('g++', path.join(scratch({ 'main.cu': SOURCE }), 'main.cu')));

test.for([
  ['0', '0'],
  ['0.5', '0.5'],
  ['-12.0625', '-12.0625'],
  ['0.001', '0.001'],
  ['1500', '1500'],
  ['3.14159265', '3.141593'],
  ['0.99999999', '1'],
  ['2.5e-11', '25e-12'],
  ['1e30', '1e30'],
  ['-inf', '-inf'],
  ['nan', 'nan'],
])('%s is written as %s', async ([value, text]) => {
  expect(await runWith({}, await program(), value)).toMatchObject({ exit: 0, output: text });
});

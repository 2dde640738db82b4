// The mistakes that are planted in each kernel template. Each is [text, its replacement, text on the line to blame].
// Without the third, that is the line of the mistake itself.
const without = (guard, ...blamed) => [guard, 'true', ...blamed];

export const MISTAKES = {
  elementwise: [
    without('wide_out.contains(i)', 'wide_a[i]'),
    without('out.contains(rest)'),
    ['wide_b[i]', 'wide_b[i + 1]'],
  ],
  reduce: [
    without('rest.contains(threadIdx.x)'),
    ['packets[i]', 'packets[i + 1]'],
    ['partial[threadIdx.x + half]', 'partial[threadIdx.x + half + 1]'],
  ],
  scan: [
    without('from.contains(i)'),
    without('to.contains(i)'),
    without('tile.contains(i)'),
    ['run[k] = sum', 'run[k + 1] = sum'],
  ],
  histogram: [
    ['values.size())) cuguard::atomic_add(own', 'values.size() + blockDim.x)) cuguard::atomic_add(own'],
    ['own[bin_of(values[i])]', 'own[bin_of(values[i]) + 1]'],
  ],
  gather: [without('out.contains(i)'), ['source[indices[i]]', 'source[indices[i] + 1]']],
  scatter: [
    without('values.contains(i)', 'load_now(values[i])'),
    ['out[indices[i]] = value;', 'out[indices[i] + 1] = value;'],
  ],
  transpose: [without('from.contains(y, x)'), without('to.contains(y, x)'), ['= from(y, x)', '= from(y, x + 1)']],
  stencil: [without('to.contains(y, x)'), ['in.subspan(row + 2,', 'in.subspan(row + 3,']],
  matmul: [
    without('from_a.contains(i / depth, i % depth)'),
    without('from_b.contains(i / side, i % side)'),
    without('to.contains(y + i, x + j)'),
    ['right(k, x + j)', 'right(k, x + j + 1)'],
  ],
  spmv: [
    ['if (y.contains(row))', 'if (true)', 'offsets.subspan(row, 2)'],
    ['&& y.contains(row)', '&& true'],
    without('next_values.contains(i)'),
    ['x[at[k]]', 'x[at[k] + 1]'],
  ],
  softmax: [without('in.contains(row, i)'), without('out.contains(row, i)'), ['= in(row, i)', '= in(row + 1, i)']],
  rmsnorm: [
    without('in.contains(row, i)'),
    without('weight.contains(i)'),
    without('out.contains(row, i)'),
    ['= weight[i]', '= weight[i + 1]'],
  ],
  'sliced-job': [without('slice.contains(i)', 'state = slice[i]'), ['slice[i] = state', 'slice[i - 1] = state']],
};

/* Prints docs/operations.md from the table of operations. Given that file's path, it checks that
 * the file is up to date instead. */
#include <stdio.h>
#include <tensorscope.h>

static const char introduction[] =
    "# Operations\n\n"
    "This page is generated from the engine's table: `build/tests/ops/write-reference > "
    "docs/operations.md`.\n\n"
    "A name that PyTorch has means what it means there. `x.op(a)` is `op(x, a)`, and a † marks an "
    "operation that\n"
    "also works in place, as `op_`. Every operation runs on both back ends, and has a gradient if "
    "its result is a\n"
    "floating-point function of its inputs. [The C library](c-library.md) has the same operations "
    "as `ts_op`.\n\n"
    "The last column gives the names in ChAI (C), DiffSharp (D), PyEDDL (E), agate (A) and nnlib "
    "(N).\n"
    "`load`, `save`, `print`, `no_grad` and attributes such as `grad` belong to [the "
    "language](language.md).\n\n"
    "These differ from PyTorch:\n\n"
    "- `view` copies where PyTorch would refuse, and slices may step backwards.\n"
    "- `backward` keeps the graph, so it can be called again.\n"
    "- Operands may be on different devices; the result is on the GPU.\n"
    "- Convolutions and pools lay their results out channels-last, which only `stride` shows.\n"
    "- uint64 tensors are stored, indexed and converted, but not computed on.\n"
    "- Complex numbers, `torch.linalg` and `torch.fft` are computed on the CPU, in double "
    "precision. `conj` copies,\n"
    "  and convolutions take no complex numbers.\n"
    "- A tensor has at most 32 axes and, on Vulkan, 2,000,000,000 elements.\n";

static const char *const families[] = {
  "Creation",
  "Random",
  "Element-wise",
  "In place",
  "Reductions",
  "Statistics",
  "Linear algebra",
  "Decompositions and solving",
  "Complex numbers",
  "Fourier transforms",
  "Shape",
  "Indexing",
  "Joining and padding",
  "Networks",
  "Convolution and pooling",
  "Losses",
  "Images",
  "Autograd",
  "Types and devices",
  "Inspection",
  NULL,
};

static void
append_cell (GString *page, const char *text)
{
  for (g_string_append_c (page, ' '); *text; text++)
    g_string_append_printf (page, *text == '|' || *text == '*' ? "\\%c" : "%c", *text);
  g_string_append (page, " |");
}

int
main (int argc, char **argv)
{
  g_autoptr (GString) page = g_string_new (introduction);
  g_autofree char *saved = NULL;

  for (const char *const *family = families; *family; family++) {
    g_string_append_printf (
        page, "\n## %s\n\n| Operation | What it does | In the five libraries |\n|---|---|---|\n",
        *family);
    for (const TsOp *const *op = ts_op_list (); *op; op++) {
      g_assert_true (g_strv_contains (families, ts_op_get_family (*op)));
      if (!g_str_equal (ts_op_get_family (*op), *family))
        continue;
      g_string_append_printf (page, "| `%s`%s |", ts_op_get_signature (*op),
                              ts_op_has_in_place (*op) ? " †" : "");
      append_cell (page, ts_op_get_help (*op));
      append_cell (page, ts_op_get_origins (*op));
      g_string_append_c (page, '\n');
    }
  }
  if (argc == 1)
    return fputs (page->str, stdout) < 0;
  if (g_file_get_contents (argv[1], &saved, NULL, NULL) && g_str_equal (saved, page->str))
    return 0;
  g_printerr ("%s is out of date; its first paragraph says how to renew it\n", argv[1]);
  return 1;
}

#include "backend/commands/manual.h"

#include <ctype.h>

#include "backend/commands/command_names.h"

#define STOP "a stop"
#define PLACE "`function`, `file`, `line`"
#define VALUE "`value`, `type`, `reason`, `space`"
#define BREAKPOINT                                                                                  \
  "`id`, `location`, `condition`, `enabled`, `temporary`, `pending`, `reason`, `hits`, `skipped`, " \
  "`unseen_blocks`, `dropped`, "                                                                    \
  "`ignore`, "                                                                                      \
  "`commands`, `host`, `places`, `on_gpu`, " PLACE
#define FRAME PLACE ", `inlined`, `pc`, `own`"
#define ACCESS "`space`, `access`, `size`, `pc`, `file`, `line`, `foreseen`"
#define BANKS "`ways`, `wavefronts`, `banks` (32)"
#define SECTORS "`sectors`, `fewest`, `addresses` (32)"

// clang-format off
static const ManualEntry running[] = {
    {"run", "It stops at a breakpoint, a fault or a signal. Arguments replace those of the last run, as with `set args`. Breakpoints and watches stay, also when the program has been rebuilt.", "run 1024 < input.txt", STOP},
    {"start", "The same as `run`, with a stop at the first instruction of whichever kernel comes first.", "start", STOP},
    {"continue", "The whole program moves: every warp and the host. Other warps often reach the same breakpoint next; `disable` it or give it a condition to get past them.", "continue", STOP},
    {"interrupt", "The GPU and the host stop where they are. After a hang, `explain` says who waits for whom. In a batch, `--timeout` does this.", "interrupt", STOP},
    {"kill", "gputui stays, with its breakpoints, and `run` starts the program again.", "kill", STOP},
    {"attach", "The process stops, with its kernels. `gputui doctor` says whether this machine allows attaching.", "attach 4242", STOP},
    {"detach", "`attach` with no number goes back to it.", "detach", STOP},
    {"quit", "In a batch, the commands that follow are not run.", "quit", ""},
    {"info program", "It repeats the last stop, and moves nothing.", "info program", STOP},
    {"generate-core-file", "Only you can read the dump, and it never replaces a file. `%r` in the name is the rank in a parallel job, and `%h` the host. `gputui FILE` opens it, with no GPU.", "generate-core-file stop.core", "`file`"},
    {"target cudacore", "With no program or dump on the command line, the first of these in `-ex` or `-x` names the dump. Once one is open, no other can be.", "target cudacore app.core", "`file`"},
    {"set args", "Quotes and backslashes work as in a shell, and so do `<`, `>`, `>>`, `2>` and `2>&1`. No shell runs, so nothing is expanded.", "set args --size 64 'my input.bin' > log.txt", "`args`"},
    {"show args", "They are shown with their quotes and redirections.", "show args", "`args`"},
    {"set environment", "The program otherwise gets gputui's own environment.", "set environment CUDA_VISIBLE_DEVICES=1", "`name`, `value`"},
    {"unset environment", "It takes effect at the next `run`.", "unset environment CUDA_LAUNCH_BLOCKING", "`name`, `value`"},
    {"show environment", "With no name, every variable that the next run gets.", "show environment PATH", "`environment`, by name"},
};

static const ManualEntry stepping[] = {
    {"next", "The thread's warp moves and the others stay still; with `block`, every warp of its block moves. At a barrier or in a long loop the whole GPU has to run, and the stop says so. With no line information it moves one instruction. With a host thread in focus, that one is stepped, and the rest of the program runs.", "next 3 block", STOP},
    {"step", "As `next`, but it stops inside a function that the line calls, inlined or not. On the host it passes over library code, and goes from a launch into its kernel.", "step", STOP},
    {"nexti", "As `stepi`, but a call runs until it returns.", "nexti", STOP},
    {"stepi", "An instruction is one row of the SASS pane. This works in code with no debug information too.", "stepi 4", STOP},
    {"finish", "It stops in the caller. `up` first, to leave several calls at once. On the host it shows what the function has returned.", "finish", STOP "; `returned`, if there is such a value"},
    {"until", "Alone, it goes to a later line, and so leaves a loop from its end. With a place, it also stops when the frame returns. With `if`, it focuses the lane that meets the condition.", "until if isnan(total)", STOP},
    {"watch", "It steps line by line, and stops with the old value and the new one. Nothing stays set; `watch -l` watches global memory in every kernel, and `display` shows a value at every stop.", "watch tile[0][3]", STOP},
    {"run-to", "The whole program runs, and is started if need be. The block need not be resident yet.", "run-to matmul.cu:21 block 3,1 thread 0,0", STOP},
    {"set step", "It holds for every step that does not say `warp` or `block` itself. At first, steps move a warp.", "set step block", "`step`"},
};

static const ManualEntry breakpoints[] = {
    {"break", "With no place, it is the focused line. A condition is tested in every lane, and the one that meets it gets the focus. `-launch` stops at the start of each kernel that matches, and `-host` in host code. A breakpoint is pending until its code is loaded.", "break matmul.cu:21 if blockIdx.x == 1 && threadIdx.x == 13", BREAKPOINT},
    {"tbreak", "It takes what `break` takes, and is deleted when it is hit.", "tbreak reduce", "as for `break`"},
    {"delete", "`info breakpoints` gives their numbers.", "delete 1", "`ids`"},
    {"enable", "With no number, all of them.", "enable 1", "`ids`"},
    {"disable", "With no number, all of them. They keep their conditions and commands.", "disable 1", "`ids`"},
    {"condition", "With no expression, the breakpoint always stops. A condition that cannot be tested stops the program, with the reason. On the host it is tested in the thread that comes there.", "condition 1 threadIdx.x == 13", "`id`, `condition`"},
    {"ignore", "The hits are counted, but the program goes on. A count of 0 ends that.", "ignore 1 99", "`id`, `ignore`"},
    {"commands", "With no number, it is the last breakpoint. The first command that moves the program ends the list, and `silent` hides the stop. `commands N end` removes them.", "commands 1 silent; print total; continue", "`id`"},
    {"info breakpoints", "Each has its number, state and hits, and where it is bound or why it is pending.", "info breakpoints", "`breakpoints`: as for `break`"},
    {"forget", "Those that are set now stay until gputui ends, and nothing more is saved until then. `delete` and `undisplay` remove single ones for good, and `--no-restore` leaves the saved ones alone.", "forget", "`file`"},
    {"set confirm", "It is on at first. Commands and batches never ask.", "set confirm off", "`confirm`"},
    {"set python-stacks", "It is on at first. Off, a stack has only native frames, the interpreter's among them, and they are numbered so.", "set python-stacks off", "`python_stacks`"},
    {"set cuda break_on_launch", "This is cuda-gdb's spelling.", "set cuda break_on_launch application", "as for `break`"},
    {"set cuda kernel_launch_backtrace", "The stacks that `info cuda launch` shows add about 10 microseconds to a launch. A run that starts with a breakpoint, and so any on the screen, keeps them anyway.", "set cuda kernel_launch_backtrace on", ""},
    {"clear", "With no place, it is the focused line.", "clear matmul.cu:21", "`ids`"},
    {"dprintf", "It is a breakpoint that needs a live program, and prints to where the program's output goes. Threads leave their values and go on, unless the format follows a pointer; then each warp is held for a moment. `hits` counts the warps that have printed, and `dropped` the lines that found no room.", "dprintf 21,\"%d\\n\",row if col == 0", "as for `break`"},
    {"save breakpoints", "`source` or `-x` sets them again.", "save breakpoints stops.gdb", "`file`, `bytes`"},
    {"catch", "`nan` stops at the first store of a NaN that a kernel has computed with, and finds its birth. `overrun` stops before an access that leaves the buffer that its pointer came from, or uses a freed one. PATTERN picks kernels, as for `break -launch`. Each stops a launch once, and is listed, disabled and deleted as a breakpoint is.", "catch nan", BREAKPOINT},
    {"watch -l", "The address is taken now, and the watch ends with the run. The stop comes just before the store or the atomic, and gives the old value and the new one. Copies by the host are not seen.", "watch -l out[70]", BREAKPOINT},
    {"info watchpoints", "A plain `watch` leaves nothing set.", "info watchpoints", "`watchpoints`: as for `break`"},
    {"info checks", "A check is tested on the GPU, or else by a trap that stops every warp. Each instruction or launch that it cannot test is counted, with the reason.", "info checks", "`checks`: `id`, `location`, `kernels`, `places`, `trapped`, `unchecked` (`function`, `count`, `reason`), `notes`; `slow_because`"},
    {"set patching", "With `off`, checks use only traps, which is thousands of times slower. `on` also tries again a trial that has failed.", "set patching off", "`patching`"},
    {"set gpu-conditions", "With `off`, every warp stops for gputui to test a condition, and a `dprintf` drops no line. `info breakpoints` says who tests each.", "set gpu-conditions off", "`gpu_conditions`"},
    {"show gpu-conditions", "", "show gpu-conditions", "`gpu_conditions`"},
    {"show patching", "", "show patching", "`patching`"},
};

static const ManualEntry threads[] = {
    {"cuda", "What is not named stays as it is, as far as it can. Alone, it shows the focus, or brings it back from a host thread. With several dumps, `rank N` may come first.", "cuda block 1,2 thread 3,4", "`device`, `sm`, `warp`, `lane`, `kernel`, `grid`, `block`, `thread`, " PLACE ", and in library code `own_line`, which has the same for your line"},
    {"groups", "The odd thread out comes first. The line of waiting threads is their barrier's, and that of faulted ones is where they faulted. Under a group in library code are the lines of yours that it came from, unless too many stacks would have to be read; `stacks` reads them all.", "groups", "`groups`: `threads`, `warps`, `state`, " PLACE ", `stopped_line`, and the first's `block` and `thread`; with one dump or a program, `own_lines`; with several dumps, `ranks` in each, `odd_ranks`, `unread_ranks` and `partial_ranks`"},
    {"backtrace", "The innermost call comes first, and inlined calls have frames of their own. N shows the innermost N, -N the outermost, and `full` their locals. With a host thread in focus, it is that thread's, with Python's frames in place of the interpreter's.", "backtrace", "`frames`: " FRAME ", and with `full`, `variables`; `complete`; `launch_frames`; on the host, `host` and `note`, and `library` and `language` in each frame"},
    {"where", "Another name for `backtrace`.", "where", "as for `backtrace`"},
    {"frame", "Frame 0 is the innermost. Variables and expressions follow the selected frame. Alone, it shows which that is. `frame function NAME` selects the innermost call of a function.", "frame 0", "`frame`, " FRAME},
    {"up", "It goes N frames outwards, or one. From a kernel's outermost frame it goes to your line that launched it.", "up", "as for `frame`"},
    {"down", "It goes N frames inwards, or one.", "down", "as for `frame`"},
    {"info frame", "Other commands shorten long template names, except in JSON. Alone, it takes the selected frame.", "info frame 0", "as for `frame`, with `part_of` and `rule` as for `show library-code`"},
    {"set library-code", "Stops and explanations lead with the innermost frame that is not library code. A path that starts with `/`, `./` or `../` means that place; any other, such as `third_party/cutlass`, means those names anywhere in a file's path. Of several rules, the one nearest to the file decides.", "set library-code third_party", "`path`, `own`"},
    {"set user-code", "It is for those who work on a library, or inside an installed package. It takes what `set library-code` takes.", "set user-code include/cutlass/gemm", "`path`, `own`"},
    {"unset library-code", "It drops a rule of either kind.", "unset library-code third_party", ""},
    {"show library-code", "The toolkit, Thrust, CUB, libcu++, CUTLASS, CuTe, system headers and installed Python packages are library code, wherever they are installed. The file need not be on this machine.", "show library-code /usr/include/math.h", "`rules`: `path`, `own`; with a file, `file`, `own`, `part_of`, `rule`"},
    {"list", "Alone, it shows the lines around the focus or, before the run, `main`; after another `list` the next ones. `-` goes back, `+` on, and `.` to the focus. On the screen, the source pane goes there.", "list matmul.cu:12", "`file`, `line`, `note`, `lines`: `line`, `text`"},
    {"disassemble", "Alone, it takes the focused function. TO can be `+LENGTH`. `=>` marks the thread's instruction and `!!` the one that faulted. `/s` adds the source, and `/r` the bits. It needs nvdisasm.", "disassemble", "`function`, `instructions`: `address`, `offset`, `text`, `file`, `line`, `current`, `faulted`, and with `/r`, `bits`"},
    {"info cuda devices", "Each has its name, architecture and size.", "info cuda devices", "`devices`: `device`, `name`, `type`, `sms`, `warps_per_sm`"},
    {"info cuda kernels", "Each has its grid and block sizes, and the number that `cuda kernel` takes.", "info cuda kernels", "`kernels`: `kernel`, `device`, `grid`, `function`, `grid_dim`, `block_dim`, `cluster_dim`, `resident_blocks`, `launched_by_gpu`"},
    {"info cuda blocks", "Blocks that have finished, or have not started, are not on the GPU and cannot be looked at.", "info cuda blocks", "`blocks`: `kernel`, `block`, `sm`, `warps`, `state`"},
    {"info cuda warps", "Each has its active and diverged lanes as masks, its state and its place.", "info cuda warps all", "`warps`: `kernel`, `sm`, `warp`, `block`, `thread`, `active`, `diverged`, `state`, `pc`, " PLACE},
    {"info cuda lanes", "It shows which lanes have diverged, and where each one is.", "info cuda lanes", "`lanes`: `lane`, `block`, `thread`, `active`, `state`, `pc`, " PLACE},
    {"info cuda threads", "A filter is coordinates as for `cuda`, each with a value, `current` or `all`; or `breakpoint` with a number or `all`. Neighbouring threads share a row. `groups` is shorter.", "info cuda threads", "`threads`: `kernel`, `block`, `thread`, `last_block`, `last_thread`, `count`, `pc`, " PLACE},
    {"info cuda program", "It lists architectures, kernels and sources, and says whether lines and variables are there. The program need not have run.", "info cuda program ./libkernels.so", "`file`, `kernels`, `sources`, `note`, `architectures`: `name`, `cubins`, `ptx`, `lines`, `variables`"},
    {"info cuda sms", "The mask has a bit for each slot that holds a warp.", "info cuda sms", "`sms`: `device`, `sm`, `warps`, `mask`"},
    {"info cuda clusters", "Each has the number of its blocks that are on the GPU.", "info cuda clusters", "`clusters`: `kernel`, `cluster`, `blocks`"},
    {"info cuda launch trace", "Which kernel launched it is not known. `info cuda launch` has the host's stack.", "info cuda launch trace", "`kernels`: `kernel`, `function`, `launched_by_gpu`"},
    {"info cuda launch children", "Whether the focused kernel is the one that launched them is not known.", "info cuda launch children", "as for `info cuda launch trace`"},
};

static const ManualEntry values[] = {
    {"print", "It takes a C expression, with `threadIdx` and its kin, registers such as `$R4`, and `*pointer@count` for an array. The formats are x, z, d, u, o, t, c, f, a and s. Without `-G`, names come from the kernel's source. The value goes into the history, as `$1`, `$2` and so on. The options of `set print` can come first, as in `print -pretty -- ray`.", "print/x row * side + col", VALUE ", `history`, `inferred`; for a register, `holds`: `type`, `value`"},
    {"lanes", "It starts with the pattern, such as `base + 4*lane`, and names the lanes that break it.", "lanes &c[row * side + col]", "`values` (32), `summary`, `type`"},
    {"warps", "Each row is the pattern that `lanes` would give for that warp. Warps that have exited are left out.", "warps total", "`block`, `warps`: `thread` (that of lane 0), `values` (32), `summary`, `type`"},
    {"info locals", "One that the compiler keeps nowhere at this instruction is `not live here`, or on the host `optimised out`. Without `-G`, those that follow from the source are inferred. REGEX picks them by name.", "info locals", "`variables`: `name`, `shadowed`, `inferred`, " VALUE "; `reason`"},
    {"info args", "Without `-G`, they are `param0`, `param1` and so on, and also have the names that the source gives them.", "info args", "as for `info locals`, and `source_name`, `source_type`, `source_value`"},
    {"info registers", "Each is shown in hex, as an integer and as a float, and then as what its instructions take it for. With no name, all of them.", "info registers R4 UR4 P0 pc", "`registers` and `holds`, by name"},
    {"x", "F is a format of `print`, or s for strings, or i for instructions. U is b, h, w or g, for 1, 2, 4 or 8 bytes. With neither, the pointer's type decides. A negative N goes backwards, and with no address it goes on from the last `x`.", "x/8fw c", "`address`, `space`, `values`, `reason`; for i, as for `disassemble`"},
    {"memory", "It takes a pointer, an array or an address, and lays it out as a table. In shared memory it can undo a swizzle of 32, 64 or 128 bytes; with no number, that of the kernel's tensor map or wgmma descriptor.", "memory c as float by 16", "`address`, `space`, `type`, `columns`, `swizzle`, the first 64 `values`, `reason`"},
    {"display", "The value is read again at each stop, in the thread that has the focus. Alone, it prints them all now.", "display total", "`id`, " VALUE "; alone, `displays`"},
    {"undisplay", "`info display` gives their numbers.", "undisplay 1", ""},
    {"info display", "Each has the number that `undisplay` takes.", "info display", "`displays`: `id`, `expression`"},
    {"set variable", "It changes the focused thread's copy of a local variable. A dump cannot be changed, but `set $name = EXPR` keeps a copy of any value as a convenience variable. `variable` can be left out.", "set var total = 0", "as for `print`"},
    {"call", "Another name for `print`. No function of the program can be called.", "call isnan(total)", "as for `print`"},
    {"output", "It does not go into the history.", "output total", "as for `print`"},
    {"printf", "It has C's conversions, flags, widths and escapes. A value that is not known shows as its reason.", "printf \"%d: %.3f\\n\", row, total", "`text`"},
    {"echo", "It has C's escapes, and adds no line end.", "echo done\\n", "`text`"},
    {"whatis", "Given a typedef, it says what that stands for.", "whatis total", "`type`, `size`"},
    {"ptype", "`/o` adds offsets and sizes.", "ptype threadIdx", "`type`, `size`, `members`: `name`, `type`, `offset`, `value`"},
    {"show values", "Each `print` adds one. `$3` is the third, `$` the last, and `$$2` two before that.", "show values", "`values`: `name`, `value`, `type`, `reason`, `space`"},
    {"show convenience", "`set $name = EXPR` makes one. gputui sets `$bpnum`, `$_exitcode`, and after `x`, `$_` and `$__`.", "show convenience", "as for `show values`"},
    {"init-if-undefined", "`$_isvoid($name)` tests for that.", "init-if-undefined $hits = 0", "as for `print`"},
    {"dump binary memory", "It fails unless all of it can be read, and never replaces a dump.", "dump binary memory out.bin c c+4096", "`file`, `bytes`"},
    {"why", "It goes back from a register, or a variable that is in one, to parameters, coordinates and loads, and marks the step at which this lane parts from the others.", "why $R4", "`steps`, the result first: `depth`, `text`, `value`, `file`, `line`, `pc`, `parts`, `note`"},
    {"stats", "The least, the greatest and the mean are of the finite elements.", "stats *c@4096", "`count`, `shape`, `nans`, `infinities`, `first_nan` (a flat index), `min`, `max`, `mean`"},
    {"dump npy", "It never replaces a file. bfloat16 and smaller floats are saved as float32.", "dump npy tile.npy a_tile", "`file`, `shape`, `dtype`"},
    {"tile", "Each warp of the block has 16 rows of each accumulator. With no register, all are stacked in the order of their instructions.", "tile $R24", "`rows`, `columns`, `values` (a list of rows), `partial`"},
    {"dump binary value", "It fails unless all of it can be read, and never replaces a dump.", "dump binary value tile.bin a_tile", "`file`, `bytes`"},
    {"delete display", "Another name for `undisplay`.", "delete display 1", ""},
};

static const ManualEntry answers[] = {
    {"explain", "For a fault, it works out every lane's address and names those that are wrong. For a hang, it says who waits at which barrier, and for whom. It says when it is not certain. Where a live GPU has too many faulting threads to read in a second, the count is partial, and `all` reads the rest.", "explain", "`kind`, `cause`, `base`, `assertion`, `file`, `line`, `count`, `count_is_partial`, `certain`, `text`, `barriers` as for `info cuda barriers`, `launch` and `other_launches` (" PLACE ", `language`, `origin`), `allocation` as for `info cuda allocations` with `offset` and `freed_at`, `index` (`value`, `bound`, `tensor`, `element`), `rank`, the first 1,000 `culprits`: `block`, `thread`, `address`"},
    {"info cuda barriers", "An mbarrier has its phase, and the arrivals and bytes that it still lacks. A barrier of the block or of its cluster is listed while threads wait at it.", "info cuda barriers", "`barriers`: `kind`, `name`, `block`, `address`, `phase`, `expected`, `missing`, `bytes`, `waiting`"},
    {"which", "Each thread uses its innermost frame that has the names. One whose value cannot be had counts as unknown, never as false. `&&` stops early, so put cheap tests first.", "which blockIdx.x < 8 && isnan(total)", "`count`, `unknown`, `total`, `reason`, the first 1,000 `threads`: `kernel`, `block`, `thread`"},
    {"colour", "With an expression, NaNs, outliers and rare values stand out. A variable with a mode's name needs brackets.", "colour total", "`by`, `classes`: `label`, `threads`, `odd`"},
    {"odd", "It starts with the rarest class, and goes on from where it last went.", "odd", "`class`, `threads`, `block`, `thread`"},
    {"stacks", "Threads on one line may have come there through different calls; this tells them apart.", "stacks all", "`groups`: `threads`, `state`, `block`, `thread`, `frames`: " PLACE},
    {"banks", "It gives each lane's bank and the worst conflict. It fails if the address is not computed yet; `access shared` foresees it.", "banks", BANKS ", " ACCESS},
    {"sectors", "It counts the 32-byte sectors that the warp touches, and the fewest that would do. It fails if the address is not computed yet; `access global` foresees it.", "sectors", SECTORS ", " ACCESS},
    {"access", "It follows the instructions up to the access on paper, so nothing moves and it works in a dump.", "access global", "as for `banks` or `sectors`"},
};

static const ManualEntry host[] = {
    {"info threads", "It covers the program's child processes too. A GPU core dump has none.", "info threads", "`threads`: `id`, `process`, `tid`, `name`, `language`, `note`, " PLACE},
    {"thread", "It takes a number from `info threads`. Stacks, values and steps are then those of the host.", "thread 1", "`id`, `process`, `tid`, `name`, `language`, `note`, " PLACE},
    {"thread apply all backtrace", "After a hang, it shows which CUDA call each host thread waits in.", "thread apply all bt", "`threads`: `id`, `process`, `tid`, `name`, `frames`, `note`"},
    {"info cuda launch", "It is the recorder's, with Python's frames, or else the driver's, which keeps them from CUDA 12.9 on. `up` leads there too.", "info cuda launch", "`frames`: " FRAME ", `library`, `language`; `note`"},
    {"info cuda launches", "The newest is last, and there are 20 unless N says otherwise. The host is usually some way ahead of the GPU.", "info cuda launches 5", "`launches`: " PLACE ", `kind`, `grid_dim`, `block_dim`, `shared_size`, `stream`, `origin`; `lost`"},
    {"info cuda allocations", "PyTorch's pool is there by its blocks, each with the name, shape and type of its tensor. The text has the first 200, or `all`.", "info cuda allocations", "`allocations`: `address`, `size`, `kind`, `file`, `line`, `freed`, `name`, `shape`, `dtype`; `lost`"},
    {"info cuda errors", "They are listed whether or not the program checked them.", "info cuda errors", "`errors`: `call`, `name`, `description`, `count`, `kernel`, " PLACE},
};

static const ManualEntry ranks[] = {
    {"info ranks", "Name several dumps on the command line to open them together.", "info ranks", "`ranks`: `rank`, `named`, `dump`, `error`, `differs`, `threads`, `fault`, " PLACE "; `first_to_fault`"},
    {"rank", "`next` and `previous` go by oddness, as `info ranks` does. A file tells two dumps of one rank apart. Alone, it shows the rank in focus.", "rank next", "`rank`, `dump`, `differs`, and a stop"},
    {"rank apply all", "The focus comes back afterwards. It fails only if the command fails on every rank. Watches are common to all ranks, so `display` needs no such prefix, and `quit` does nothing under it.", "rank apply all backtrace", "`ranks`: `rank`, `ok`, `error`, and the command's own"},
};

static const ManualEntry symbols[] = {
    {"info line", "A line may have code in several places; this is the one at the location.", "info line 21", "`function`, `file`, `line`, `start`, `end`, `offset`"},
    {"info symbol", "It knows code, global and shared variables, and those of the frame. In a host thread it knows the host's functions and globals too, and the `space` of those globals is `host`.", "info symbol $pc", "`name`, `offset`, `space`"},
    {"info address", "A variable may be in other registers at another instruction.", "info address total", "`where`"},
    {"info scope", "The innermost come first. It needs `-G`.", "info scope 21", "`variables`: `name`, `type`, `size`, `argument`"},
    {"info source", "It also says whose code that is.", "info source", "`file`, `found`, `lines`, `reason`"},
    {"info sources", "They are named as the compiler saw them.", "info sources", "`files`"},
    {"info functions", "One that is always inlined is not among them.", "info functions matmul", "`functions`: `function`, `file`, `line`, `address`, `kernel`"},
    {"info variables", "They are known even without `-G`.", "info variables", "`variables`: `name`, `space`, `address`, `size`"},
    {"info cuda managed", "`print` shows their values.", "info cuda managed", "as for `info variables`"},
    {"info sharedlibrary", "The host's libraries are not listed; a host stack names each frame's.", "info sharedlibrary", "`modules`: `type`, `size`, `functions`"},
};

static const ManualEntry scripts[] = {
    {"if", "A block is one command: it ends at its first error, at Ctrl-c, or when `--timeout` runs out. Semicolons can stand for its line ends.", "if row == 3; print total; else; print col; end", "`commands`: the result of each that ran"},
    {"while", "They may move the program. A condition that is not known is an error.", "while $i < 4; print a[$i++]; end", "as for `if`"},
    {"loop_break", "It is for the body of a `while`.", "loop_break", ""},
    {"loop_continue", "It is for the body of a `while`.", "loop_continue", ""},
    {"define", "`$arg0`, `$arg1` and so on stand for its arguments, and `$argc` for their number. Its result is like that of `if`. `help user-defined` lists them.", "define cell; print c[$arg0 * side + $arg1]; end", "`name`"},
    {"document", "`help NAME` shows it.", "document cell; One cell of c.; end", "`name`"},
    {"source", "Unlike `-x`, it is one command, and ends at the first error.", "source checks.gdb", "as for `if`"},
    {"eval", "Where a command takes a number, a convenience variable does too, as in `cuda thread $t`.", "eval \"x/%dfw c\", side", "as for `if`"},
};

static const ManualEntry settings[] = {
    {"set print", "`pretty`, `array-indexes` and `null-stop` are on or off. `elements` and `repeats` take a number or `unlimited`. gdb's other options are accepted with a note. JSON and the panes do not change.", "set print pretty on", "`settings`, by name; or `note`"},
    {"show print", "With no option, all of them.", "show print elements", "as for `set print`"},
    {"set output-radix", "Numbers are still typed as in C.", "set output-radix 16", "as for `set print`"},
    {"show output-radix", "It is 10 at first.", "show output-radix", "as for `set print`"},
    {"set listsize", "It is 10 at first.", "set listsize 20", "as for `set print`"},
    {"show listsize", "`set listsize` changes it.", "show listsize", "as for `set print`"},
    {"set logging", "`enabled`, `overwrite` and `redirect` are on or off. `file` is `gdb.txt` at first, is added to unless `overwrite` is on, and is never a dump. With `redirect`, text goes only there.", "set logging enabled on", "as for `set print`"},
    {"show logging", "It shows all the options.", "show logging", "as for `set print`"},
    {"set substitute-path", "It is `--source-map` as a command.", "set substitute-path /build/src /home/me/src", "`rules`: `from`, `to`"},
    {"unset substitute-path", "Those of `--source-map` can be dropped too.", "unset substitute-path /build/src", "as for `set substitute-path`"},
    {"show substitute-path", "The first rule that leads to a file counts.", "show substitute-path", "as for `set substitute-path`"},
    {"directory", "They come before the folders of the program and the dump.", "directory ../src", "`directories`"},
    {"show directories", "`directory` adds to them.", "show directories", "`directories`"},
    {"set cuda launch_blocking", "It sets `CUDA_LAUNCH_BLOCKING`.", "set cuda launch_blocking on", "`name`, `value`; or `note`"},
    {"show confirm", "`set confirm` changes it.", "show confirm", "as for `set print`"},
    {"handle", "Signals always reach the program, so `nostop`, `noprint` and `pass` change nothing, and `stop` and `nopass` are errors.", "handle SIGPIPE nostop noprint", "`note`"},
};

static const ManualEntry helping[] = {
    {"help", "With a command's name, it says more about that one.", "help break", "`commands`: `name`, `usage`, `summary`, `details`, `example`"},
    {"complete", "Each row is the whole line, with its last word completed; a space at the end starts a new word. In a very large program the list may be partial, and then holds the line itself too.", "complete print threadIdx.", "`completions`, `partial`"},
    {"show version", "It is the same as `--version`.", "show version", "`version`"},
    {"apropos", "Case does not count.", "apropos warp", "as for `help`"},
};

const ManualChapter manual[] = {
    {"Running", running, COUNT_OF(running)},
    {"Stepping", stepping, COUNT_OF(stepping)},
    {"Breakpoints", breakpoints, COUNT_OF(breakpoints)},
    {"Threads and code", threads, COUNT_OF(threads)},
    {"Values", values, COUNT_OF(values)},
    {"Finding the bug", answers, COUNT_OF(answers)},
    {"The host", host, COUNT_OF(host)},
    {"Ranks", ranks, COUNT_OF(ranks)},
    {"Symbols", symbols, COUNT_OF(symbols)},
    {"Scripts", scripts, COUNT_OF(scripts)},
    {"Settings", settings, COUNT_OF(settings)},
    {"Help", helping, COUNT_OF(helping)},
};
// clang-format on

const size_t manual_chapter_count = COUNT_OF(manual);

const Command *manual_command(const ManualEntry *entry) {
  const char *rest;
  return command_find(entry->name, &rest);
}

char *manual_description(const ManualEntry *entry) {
  const char *summary = manual_command(entry)->summary;
  return xformat("%c%s. %s", toupper((unsigned char)*summary), summary + 1, entry->details);
}

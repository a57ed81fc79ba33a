#compdef gputui
# Completion for gputui in zsh. `make reference` writes the generated part.

local context state state_descr line
local -A opt_args
local -a flags commands_of_gputui keymaps_of_gputui
# generated: zsh
flags=(
  "-p[attach to a running process]:PID:_pids"
  "*-b[set a breakpoint on a function or FILE\:LINE]:'LOCATION [if EXPR]':_files"
  "*-ex[run a command first]:COMMAND:->command"
  "*-x[run the commands in a file first; - is standard input]:FILE:_files"
  "--on-fault[run with no debug engine; attach on a GPU fault or an interrupt]"
  "--catch=[stop a kernel before it stores a NaN, or leaves its buffer]:nan|overrun:(nan overrun)"
  "--no-record[load nothing into the program, and so note no launches]"
  "*--source-map=[say where sources live now]:OLD=NEW:_files"
  "--source-encoding=[read sources that are not UTF-8, such as GBK or CP1252]:NAME: "
  "--no-restore[neither restore nor save breakpoints and watches]"
  "--keymap=[load keys on top of the default ones]:NAME|FILE:->keymap"
  "--ascii[draw with ASCII only]"
  "--batch[no screen\: run the commands and exit]"
  "--json[with --batch\: one JSON object per command]"
  "--timeout=[with --batch\: interrupt a program that runs this long with no stop]:SECONDS: "
  "--output=[with --batch\: write there; %r is the rank and %h the host]:FILE:_files"
  "--fail-on-fault[with --batch\: exit with 3 after a fault or a catch, or if a rank is unread]"
  "--help[show the usage and the options]"
  "--version[show the version]"
)
commands_of_gputui=(run start continue next step stepi nexti finish interrupt kill info generate-core-file break tbreak delete enable disable cuda groups backtrace where frame up down list disassemble print lanes warps x memory display undisplay set help quit attach detach until watch run-to ignore condition commands show unset thread explain stacks banks sectors access which colour odd rank forget complete call output printf echo whatis ptype init-if-undefined why stats tile dump clear dprintf save if while loop_break loop_continue define document source eval directory handle target catch apropos)
keymaps_of_gputui=(default emacs vim vs)
# generated: end

_arguments -S -A '-*' $flags '1: :->target' '*:: :->rest' && return
case $state in
  target)
    _alternative 'modes:mode:((doctor\:"say whether GPU debugging works here" tour\:"learn gputui on bundled dumps"))' \
      'files:program or dump:_files' 'commands:program:_command_names -e'
    ;;
  rest)
    if [[ $line[1] == doctor ]]; then compadd -- --json; else _files; fi
    ;;
  command) compadd -a commands_of_gputui ;;
  keymap) _alternative 'keymaps:keymap:compadd -a keymaps_of_gputui' 'files:file:_files' ;;
esac

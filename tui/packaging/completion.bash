# Completion for gputui in bash. `make reference` writes the generated part.
# shellcheck shell=bash

_gputui() {
  # generated: bash
  local flags='-p -b -ex -x --on-fault --catch --no-record --source-map --source-encoding --no-restore --keymap --ascii --batch --json --timeout --output --fail-on-fault --help --version'
  local takes_value='-p -b -ex -x --catch --source-map --source-encoding --keymap --timeout --output'
  local commands='run start continue next step stepi nexti finish interrupt kill info generate-core-file break tbreak delete enable disable cuda groups backtrace where frame up down list disassemble print lanes warps x memory display undisplay set help quit attach detach until watch run-to ignore condition commands show unset thread explain stacks banks sectors access which colour odd rank forget complete call output printf echo whatis ptype init-if-undefined why stats tile dump clear dprintf save if while loop_break loop_continue define document source eval directory handle target catch apropos'
  local keymaps='default emacs vim vs'
  # generated: end
  local word=${COMP_WORDS[COMP_CWORD]} flag='' has_target='' at
  # Bash splits words at = and :, so --source-map=a=b and a.cu:10 come in pieces.
  for ((at = 1; at < COMP_CWORD; at++)); do
    if [[ ${COMP_WORDS[at]} == [=:] ]]; then
      [[ -n $flag ]] || flag=piece
    elif [[ -n $flag ]]; then
      flag=''
    elif [[ " $takes_value " == *" ${COMP_WORDS[at]} "* ]]; then
      flag=${COMP_WORDS[at]}
    elif [[ ${COMP_WORDS[at]} != -* || ${COMP_WORDS[at]} == -- ]]; then
      has_target=${COMP_WORDS[at]}
      break
    fi
  done
  [[ $word != = ]] || word=''

  local -a asked
  if [[ $has_target == doctor ]]; then
    asked=(-W --json)
  elif [[ -n $has_target ]]; then
    asked=(-f)
  else
    case $flag in
      -p) asked=(-W "$(cd /proc && for at in [0-9]*; do [[ ! -O $at ]] || echo "$at"; done)") ;;
      -ex) asked=(-W "$commands") ;;
      --keymap) asked=(-f -W "$keymaps") ;;
      --catch) asked=(-W 'nan overrun') ;;
      --source-map) asked=(-d) ;;
      --source-encoding) asked=(-W "$(iconv -l | tr -d /)") ;;
      --timeout) asked=(-W '') ;;
      ?*) asked=(-f) ;;
      *)
        if [[ $word == -* ]]; then
          asked=(-W "$flags")
        else
          asked=(-f)
          [[ -z $word || $word == */* ]] || asked+=(-c)
          ((COMP_CWORD > 1)) || asked+=(-W 'doctor tour')
        fi
        ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen "${asked[@]}" -- "${word//\\ / }")
}

complete -o filenames -F _gputui gputui

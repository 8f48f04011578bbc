# Waits for the host to die, and then ends its commands: the process groups that are listed in the
# file on stdout, and each process whose mark starts with $PREFIX.
trap '' HUP INT TERM
read -r _
read -r groups <&1

send() {
  found=
  for group in $groups; do kill -s "$1" -- "-$group" && found="$found $group"; done
  for process in /proc/[0-9]*; do
    while read -r _ _ name soft _; do
      case "$name $soft" in "locks $PREFIX"?????????) kill -s "$1" "${process#/proc/}" && found="$found $process" ;; esac
    done <"$process/limits"
  done
}

send TERM
[ "$found" ] && command -p sleep 1
# A process may fork during one pass, and a zombie stays through all of them.
until before=$found; send KILL; [ "$found" = "$before" ]; do :; done

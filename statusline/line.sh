# The start of the status line's command, which the client's own `sh -c` reads. It spares starting Python:
# it prints the last frame if that still holds, and otherwise asks the drawer. If it returns, it has not
# touched stdin, and the command goes on to Python. statusline/frames.py describes the files.
#
# COCKPIT_LINE tells Python that the client gets its output as it is, and not through a line of the user's.
# A payload or a frame is only ever compared, matched or printed. Nothing but builtins runs, except `sleep`.

set +eu # Bash takes these from SHELLOPTS.
export COCKPIT_LINE=1
case ${CLAUDE_PID:-x} in *[!0-9]*) return ;; esac
[ -f "$c_folder/$CLAUDE_PID" ] && [ "$HOME" = "$c_home" ] || return

# Run in the frame's folder.
c_is_fresh() {
    c_stored=
    for c_part in *; do c_stored=$c_stored${c_part#??}; done
    set -f
    IFS=/
    set -- $c_env$c_payload
    IFS=@SLASH@
    c_given="$*"
    IFS=@GS@
    set -- $c_stored
    c_session=$2 c_line=$6
    case $1$c_given in $((${#c_stored} - ${#1}))"$3"$4"$5") ;; *) return 1 ;; esac
    # This tells the keeper that the session lives. The mark's new time is also our only clock.
    c_mark=$c_cache/active/$c_session
    [ -f "$c_mark" ] && true >|"$c_mark" && [ .until -nt "$c_mark" ] && [ "$c_mark" -nt .read ] || return
    for c_file in @INPUTS@; do
        [ "$c_file" -nt .read ] && return 1
    done
    return 0
}

{
    read -r c_drawer <"$c_folder/drawer" && kill -0 "$c_drawer" || return
    c_locale=$LC_ALL LC_ALL=C c_end= c_env="@ENV@"
    IFS= read -r c_payload && c_end='\n'
    if [ ${#c_payload} -le 8000 ] && cd -P "$c_folder/$CLAUDE_PID.frame"; then
        c_is_fresh && printf '%b\n' "$c_line" && exit 0
        cd "$OLDPWD"
    fi
} 2>/dev/null

c_replies=$c_folder/reply$(($$ % @SLOTS@)) c_asker= c_line= TMOUT=1
if [ ${#c_payload} -le 8000 ] && [ -p "$c_replies" ] && [ -p "$c_folder/requests" ]; then
    {
        printf '%s\n' "$$@US@$((${#c_env} + ${#c_payload}))$c_env$c_payload" >&5
        # `read` has no timeout. It ends with the pipe's last writer, which is `sleep`. If the drawer was
        # stopped with the pipe open, the trap ends it in dash and busybox, and TMOUT in bash.
        trap : CHLD
        sleep 0.2 >&3 &
        exec 3>&-
        IFS=' ' read -r c_asker c_size <&4 && IFS= read -r c_line <&4
        trap - CHLD
        kill $!
        wait $!
    } 2>/dev/null 3<>"$c_replies" 4<"$c_replies" 5<>"$c_folder/requests"
    [ "$c_asker" = $$ ] && [ "$c_size" = ${#c_line} ] && [ -n "$c_line" ] && printf '%b\n' "$c_line" && exit 0
fi
LC_ALL=$c_locale

# The line that was read goes to Python on descriptor 3, and the rest of stdin stays where it is.
[ -x "$c_python" ] && [ -r "$c_launcher" ] || exit 0
{ printf "%s$c_end" "$c_payload" | "$c_python" -I -S "$c_launcher" --begun 3<&0 <&4 4<&-; } 4<&0
exit 0

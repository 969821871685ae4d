#!/bin/sh
# Stands in for kubectl. A pod is a folder under $PODS, with the id of a local process in "pid".
echo "$*" >>"$PODS/calls"
while [ "${1#--}" != "$1" ]; do shift; done
[ "$1" != get ] || exec cat "$PODS/list"
pod=$PODS/$3
[ -d "$pod" ] || { echo "Error from server (NotFound): pods \"$3\" not found" >&2; exit 1; }
while [ "$1" != -- ]; do shift; done
shift

# A container sees only its own processes, so its java leaves the others out of the listing.
mkdir -p "$pod/bin" "$pod/tmp"
cat >"$pod/bin/java" <<END
#!/bin/sh
case "\$*" in
  *" attach") "$JAVA_HOME/bin/java" "\$@" | grep -E "^(PID|$(cat "$pod/pid")) " ;;
  *) exec "$JAVA_HOME/bin/java" "\$@" ;;
esac
END
chmod +x "$pod/bin/java"
JAVA_HOME=$pod TMPDIR=$pod/tmp exec "$@"

# shellcheck shell=bash
# What the steps share. They run in the project's root, and $CI_SCRATCH is a folder that .ci/run
# removes when it ends.
set -euo pipefail

: "${CI_SCRATCH:?Run a step through .ci/run.}"
export SPARK_LOCAL_IP=127.0.0.1
# Maven's JVM is short-lived, so the optimizing compiler costs more than it gives back.
export MAVEN_OPTS=${MAVEN_OPTS:--XX:TieredStopAtLevel=1 -XX:+UseSerialGC}

VERSION=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' pom.xml)
BUNDLE=$PWD/udfs/target/spark-tensor-$VERSION-bundle.jar
export VERSION BUNDLE
# What the latest `expect` or `refuse` of this step has printed.
OUTPUT=$CI_SCRATCH/output-$$

fail() {
  echo "$*" >&2
  exit 1
}

maven() {
  mvn --batch-mode --no-transfer-progress "$@"
}

# Makes sure of an up-to-date $BUNDLE and examples jar. All the steps of one run test the same build.
need_build() {
  if [[ ! -e $CI_SCRATCH/built ]]; then
    maven --quiet -Dmaven.test.skip package --projects examples --also-make
    mark_built
  fi
}

mark_built() {
  touch "$CI_SCRATCH/built"
}

# Puts the conda-forge packages listed in .ci/tools/$1.txt on the PATH, and their folder in
# $TOOLS_HOME. They are installed once for each version of that list, outside the checkout.
need_tools() {
  local list=.ci/tools/$1.txt
  TOOLS_HOME=${XDG_CACHE_HOME:-$HOME/.cache}/spark-tensor/$1-$(cksum <"$list" | cut -d' ' -f1)
  if [[ ! -e $TOOLS_HOME/.complete ]]; then
    command -v micromamba >/dev/null ||
      fail "This step needs micromamba on the PATH, to install the packages in $list from conda-forge."
    echo "Installing $list into $TOOLS_HOME"
    rm -rf "$TOOLS_HOME"
    micromamba create --yes --quiet --prefix "$TOOLS_HOME" \
      --override-channels --channel conda-forge --file "$list"
    touch "$TOOLS_HOME/.complete"
  fi
  export PATH=$TOOLS_HOME/bin:$PATH
}

# Prints the project's files that match the given patterns, committed or not.
project_files() {
  git ls-files --cached --others --exclude-standard -- "$@"
}

# Runs Maven on integration-tests alone, against $BUNDLE.
maven_on_bundle() {
  maven --projects integration-tests -Pprebuilt "$@"
}

# Runs one of the suites that `mvn verify` leaves out. More arguments go to Maven.
run_suite() {
  need_build
  maven_on_bundle test-compile scalatest:test "-Dsuites=io.sparktensor.it.$1" "${@:2}"
}

# expect TEXT COMMAND...: the command must succeed, and print the text.
expect() {
  local log=$OUTPUT started=$SECONDS
  if ! "${@:2}" >"$log" 2>&1 || ! grep --quiet --fixed-strings -- "$1" "$log"; then
    cat "$log" >&2
    fail "Expected success and \"$1\" from: ${*:2}"
  fi
  echo "ok in $((SECONDS - started)) s: $(basename "$2") printed \"$1\""
}

# refuse STATUS TEXT COMMAND...: the command must exit with the status, and print the text.
refuse() {
  local log=$OUTPUT status=0
  "${@:3}" >"$log" 2>&1 || status=$?
  if ((status != $1)) || ! grep --quiet --fixed-strings -- "$2" "$log"; then
    cat "$log" >&2
    fail "Expected status $1, not $status, and \"$2\" from: ${*:3}"
  fi
  echo "ok: $(basename "$3") refused with \"$2\""
}

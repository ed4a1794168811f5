# Runs at every build, and touches OUTPUT only when the commit has changed.
set(commit "")
if(EXISTS ${SOURCE}/.git)
  # Naming the repository outright lets git read one that belongs to another user.
  set(git git --no-optional-locks -c core.fsmonitor= --git-dir=${SOURCE}/.git --work-tree=${SOURCE})
  execute_process(COMMAND ${git} rev-parse HEAD
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND ${git} status --porcelain --untracked-files=no
    OUTPUT_VARIABLE changed ERROR_QUIET)
  # The build takes in any source file in these folders, tracked or not.
  execute_process(
    COMMAND ${git} ls-files --others --exclude-standard -- include algorithms variants datasets harness
    WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE untracked ERROR_QUIET)
  if(commit AND (changed OR untracked MATCHES "\\.(cpp|cu|cuh|hpp|h)\"?\n"))
    string(APPEND commit -dirty)
  endif()
endif()
if(NOT commit)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "#define VOXPIX_COMMIT \"${commit}\"\n")

# Writes to OUTPUT, as C++ strings, the shared libraries that BINARY needs. The C and C++ runtimes
# are left out, since every machine has them.
file(GET_RUNTIME_DEPENDENCIES MODULES ${BINARY} RESOLVED_DEPENDENCIES_VAR libraries
     DIRECTORIES ${FOLDERS}
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc[+][+]|atomic)[.]")
list(TRANSFORM libraries REPLACE ".+" [["\0",]])
file(WRITE ${OUTPUT} ${libraries})

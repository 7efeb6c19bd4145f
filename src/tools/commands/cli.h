/* Reading the command line and the settings, and calling the command that was named. */
#pragma once

/* Returns the exit status. */
int cli_main(int argc, char **argv);

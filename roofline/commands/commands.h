/* The subcommands. Each gets its own name as argv[0] and returns the exit status. */
#ifndef ROOF_COMMANDS_COMMANDS_H
#define ROOF_COMMANDS_COMMANDS_H

int roof_command_run(int argc, char **argv);
int roof_command_capture(int argc, char **argv);
int roof_command_doctor(int argc, char **argv);
int roof_command_report(int argc, char **argv);
int roof_command_plot(int argc, char **argv);
int roof_command_diff(int argc, char **argv);
int roof_command_peaks(int argc, char **argv);
int roof_command_selftest(int argc, char **argv);
int roof_command_probe(int argc, char **argv);

#endif

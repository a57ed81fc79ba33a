// The real binary behind real tmux, GNU screen and SSH. Each server is the test's own, on a socket in its
// scratch folder or on a loopback port, and ends with it.
#include <netinet/in.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/job.h"
#include "tests/support/terminal.h"

// For a shell anywhere. It leaves gputui's exit status in a file.
static const char *debugger_command(void) {
  AUTO_FREE char *here = getcwd(NULL, 0);
  unlink(scratch_path("status"));
  return format(
      "cd '%s' && LC_ALL=C.UTF-8 XDG_CACHE_HOME=%s XDG_CONFIG_HOME=%s XDG_STATE_HOME=%s '%s' --keymap "
      "vs " SOURCE_MAP " " CORE("tiled_matmul") "; echo $? > %s",
      here, scratch_path("cache"), scratch_path("config"), scratch_path("state"), gputui(),
      scratch_path("status"));
}

static void work_and_leave(void) {
  see("▶ 128w 21");
  see("● breakpoint 128");
  type("2" RIGHT);
  see("block 0,0 thread 1,0");
  type("\033[20;2~tot\t");
  see_prompt(":print total|");
  type("\003");
  see("? help");
  click_at("7 Variables", 3, 0);
  see("across the warp");
  see("Enter open");
  type("1y");
  see_clipboard("block 0,0 thread 1,0");
  // A real terminal sends these only if it has been asked to.
  assert_contains(terminal_bytes(), "\033[?2004h");
  assert_contains(terminal_bytes(), "\033[?1002h");
  type(PASTE("q"));
  see("paste was ignored");
  type("5");
  see("5 SASS matmul");
  const int border = column_of("5 SASS");
  drag_from("5 SASS", -1, 1, -10, 0);
  AWAIT(column_of("5 SASS") == border - 10);
  resize(40, 12);
  see_no("Blocks 4x4");
  type("1");
  see("Blocks 4x4");
  resize(300, 80);
  see_together("Registers as used", "Output");
  terminal_quit();
  assert_string_equal(file_text(scratch_path("status")), "0\n");
}

TEST(inside_tmux_as_it_is_set_up_by_default) {
  if (!has_program("tmux")) SKIP("there is no tmux");
  if (strverscmp(RUN("tmux", "-V").out, "tmux 3.2") < 0)
    SKIP("this tmux is older than 3.2, and cannot pass a buffer on to the clipboard");
  terminal_start(100, 30, format("SHELL=/bin/sh HOME=%s", scratch_path("")),
                 (const char *const[]){"tmux", "-S", scratch_path("tmux"), "-f", "/dev/null", "new-session",
                                       debugger_command(), ";", "set", "destroy-unattached", "on", ";", "set",
                                       "status", "off", NULL});
  work_and_leave();
}

TEST(inside_gnu_screen) {
  if (!has_program("screen")) SKIP("there is no GNU screen");
  assert_int_equal(mkdir(scratch_path("screens"), 0700), 0);
  terminal_start(
      100, 30,
      format("SCREENDIR=%s SYSSCREENRC=/dev/null HOME=%s", scratch_path("screens"), scratch_path("")),
      (const char *const[]){"screen", "-U", "-c",
                            scratch_file("screenrc", "startup_message off\nautodetach off\n"), "sh", "-c",
                            debugger_command(), NULL});
  work_and_leave();
}

static int free_port(void) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  AUTO_CLOSE const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool is_bound = probe >= 0 && bind(probe, (struct sockaddr *)&address, size) == 0 &&
                        getsockname(probe, (struct sockaddr *)&address, &size) == 0;
  return is_bound ? ntohs(address.sin_port) : 0;
}

// Neither end reads the user's own keys, settings or start-up files.
static void configure_ssh(int port) {
  const char *host = scratch_path("host-key"), *user = scratch_path("user-key");
  assert_int_equal(RUN("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", host).status, 0);
  assert_int_equal(RUN("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", user).status, 0);
  scratch_file(
      "sshd_config",
      format(
          "ListenAddress 127.0.0.1:%d\nHostKey %s\nAuthorizedKeysFile %s.pub\nPidFile none\nStrictModes no\n"
          "AuthenticationMethods publickey\nUsePAM no\nPermitUserRC no\nDisableForwarding yes\nSetEnv "
          "HOME=%s\n",
          port, host, user, scratch_path("")));
  const char *known = scratch_file("known_hosts", format("own %s", file_text(format("%s.pub", host))));
  scratch_file(
      "ssh_config",
      format(
          "HostName 127.0.0.1\nPort %d\nHostKeyAlias own\nIdentityFile %s\nIdentitiesOnly yes\nIdentityAgent "
          "none\n"
          "UserKnownHostsFile %s\nGlobalKnownHostsFile /dev/null\nStrictHostKeyChecking yes\nBatchMode yes\n",
          port, user, known));
}

TEST(over_ssh) {
  const char *sshd = "/usr/sbin/sshd", *client = scratch_path("ssh_config");
  if (!has_program(sshd) || !has_program("ssh")) SKIP("there is no sshd, or no ssh");
  const int port = free_port();
  if (!port) SKIP("no loopback port can be had");
  configure_ssh(port);
  const pid_t server = JOB(sshd, "-D", "-e", "-f", scratch_path("sshd_config"));
  AWAIT(strstr(job_output(server), "Server listening") || has_ended(server));
  if (has_ended(server)) SKIP(format("sshd did not start: %s", job_finish(server).out));
  const Ran trial = RUN("ssh", "-F", client, "own", "true");
  if (trial.status == 0) {
    terminal_start(100, 30, "",
                   (const char *const[]){"ssh", "-t", "-F", client, "own", debugger_command(), NULL});
    work_and_leave();
  }
  kill(server, SIGTERM);
  const Ran served = job_finish(server);
  if (trial.status) SKIP(format("the connection was refused: %s%s", trial.err, served.out));
}

RUN_TESTS(T(inside_tmux_as_it_is_set_up_by_default), T(inside_gnu_screen), T(over_ssh))

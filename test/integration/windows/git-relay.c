/* A git.exe for wine, which can start a Linux program but cannot wait for it or read its output.
 * It hands its folder, arguments and stdin to git-relay.js on loopback, and replays what the real git printed. */
#include <winsock2.h>
#include <stdlib.h>
#include <wchar.h>

static SOCKET relay;

static void send_text(const wchar_t *text) {
  send(relay, (const char *)text, (wcslen(text) + 1) * sizeof(wchar_t), 0);
}

static DWORD WINAPI forward_stdin(void *unused) {
  char chunk[4096];
  DWORD length;
  while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), chunk, sizeof chunk, &length, NULL) && length > 0)
    send(relay, chunk, length, 0);
  return shutdown(relay, SD_SEND);
}

static void receive(void *buffer, int length) {
  for (int done = 0, got; done < length; done += got)
    if ((got = recv(relay, (char *)buffer + done, length - done, 0)) <= 0) ExitProcess(128);
}

int wmain(int count, wchar_t **words, wchar_t **variables) {
  WSADATA sockets;
  WSAStartup(MAKEWORD(2, 2), &sockets);
  struct sockaddr_in address = {AF_INET, htons(atoi(getenv("RELAY_PORT")))};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  relay = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(relay, (struct sockaddr *)&address, sizeof address)) return 128;

  /* The request is a list of texts: the folder, the arguments, a separator, git's variables, a separator. */
  send_text(_wgetcwd(NULL, 0));
  for (int at = 1; at < count; at++) send_text(words[at]);
  send_text(L"\1");
  for (; *variables; variables++)
    if (wcsncmp(*variables, L"GIT_", 4) == 0) send_text(*variables);
  send_text(L"\2");
  CreateThread(NULL, 0, forward_stdin, NULL, 0, NULL);

  /* The reply is a series of frames: stream 1 or 2 with a length and its bytes, then stream 0 with the exit code. */
  for (;;) {
    struct { int stream, length; } frame;
    receive(&frame, sizeof frame);
    if (frame.stream == 0) ExitProcess(frame.length);
    char *bytes = malloc(frame.length);
    DWORD written;
    receive(bytes, frame.length);
    WriteFile(GetStdHandle(frame.stream == 1 ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE), bytes, frame.length, &written, NULL);
    free(bytes);
  }
}

// The global functions that a .cu file gets from glibc and CUDA. A namespace cannot have the name of one.

const FAMILIES =
  /^(?:(?:pthread|sched|posix|pkey|syncthreads|cuda_on)_\w+|(?:clock|timer)_(?:adjtime|create|delete|nanosleep|[gs]et\w+)|dl_\w*phdr\w*|la_(?:activity|obj\w+|preinit|symbind\d+|version|\w+_gnu_plt\w+)|make_u?(?:char|short|int|long|float|double|bfloat|half|cuda)\w*|f(?:32|64)x?[a-z]\w+|(?:str|wcs)(?:to|from)f\d\w+|(?:surf|tex)[123]\w+)$/;

// Each also comes with these endings, for other types, for threads and for locales.
const ENDING = /^(?:f\d+x?|[fl]|64)?(?:_r|_l|_unlocked)?$/;

const STEMS = `a64l abort abs access acct acos acosh adjtime alarm aligned_alloc all any arc4random arc4random_buf
  arc4random_uniform asctime asin asinh asprintf at_quick_exit atan atan2 atanh atexit atof atoi atol ballot basename
  bcmp bcopy brk bsearch btowc bzero calloc canonicalize canonicalize_file_name cbrt ceil chdir chown chroot clearenv
  clearerr clock clone close close_range closefrom confstr copy_file_range copysign cos cosh cospi creat crypt ctermid
  ctime cuserid cyl_bessel_i0 cyl_bessel_i1 dadd daemon ddivl dfmal difftime div dladdr dladdr1 dlclose dlerror dlinfo
  dlmopen dlvsym dmul double2int double2ll double2uint double2ull dprintf drand48 drem dsqrtl dsub dup dup2 dup3
  duplocale dysize eaccess ecvt endusershell erand48 erf erfc erfcinv erfcx erfinv euidaccess execl execle execlp
  execv execve execveat execvp execvpe exit exp exp10 exp2 explicit_bzero expm1 fabs faccessat fadd fallocate fchdir
  fchown fchownat fclose fcloseall fcntl fcvt fdatasync fdim fdiv fdivide fdopen feof ferror fexecve fflush ffma ffs
  fgetc fgetpos fgets fgetwc fgetws fileno finite float2double flockfile floor fma fmax fmaximum fmaximum_mag
  fmaximum_mag_num fmaximum_num fmaxmag fmemopen fmin fminimum fminimum_mag fminimum_mag_num fminimum_num fminmag fmod
  fmul fopen fopencookie fork fpathconf fpclassify fprintf fputc fputs fputwc fputws fread free freelocale freopen
  frexp fromfp fromfpx fscanf fseek fseeko fsetpos fsqrt fsub fsync ftell ftello ftruncate ftrylockfile funlockfile
  futimes futimesat fwide fwprintf fwrite fwscanf gamma gcvt get_current_dir_name getc getchar getcpu getcwd getdate
  getdelim getdomainname getdtablesize getegid getentropy getenv geteuid getgid getgroups gethostid gethostname
  getitimer getline getloadavg getlogin getopt getpagesize getpass getpayload getpgid getpgrp getpid getppid
  getpriority getpt getresgid getresuid getrlimit getrusage getsid getsubopt gettid gettimeofday getuid getusershell
  getw getwc getwchar getwd glob glob_pattern_p globfree gmtime grantpt group_member gsignal hypot ilogb index
  initstate int2double isalnum isalpha isatty isblank iscanonical iscntrl isctype isdigit iseqsig isfinite isgraph
  isgreater isgreaterequal isinf isless islessequal islessgreater islower isnan isnormal isprint ispunct issignaling
  isspace isunordered isupper iswalnum iswalpha iswblank iswcntrl iswctype iswdigit iswgraph iswlower iswprint
  iswpunct iswspace iswupper iswxdigit isxdigit iszero j0 j1 jn jrand48 kill killpg l64a labs lchown lcong48 ldexp
  ldiv lgamma link linkat ll2double llabs lldiv llmax llmin llogb llrint llround localeconv localtime lockf log log10
  log1p log2 logb lrand48 lrint lround lseek lutimes madvise malloc max mblen mbrlen mbrtowc mbsinit mbsnrtowcs
  mbsrtowcs mbstowcs mbtowc memccpy memchr memcmp memcpy memfd_create memfrob memmem memmove mempcpy memrchr memset
  min mincore mkdtemp mkostemp mkostemps mkstemp mkstemps mktemp mktime mlock mlock2 mlockall mmap modf mprotect
  mrand48 mremap msync munlock munlockall munmap name_to_handle_at nan nanosleep nearbyint newlocale nextafter
  nextdown nexttoward nextup nice norm norm3d norm4d normcdf normcdfinv nrand48 obstack_printf obstack_vprintf on_exit
  open open_by_handle_at open_memstream open_wmemstream openat pathconf pause pclose perror pipe pipe2 popen pow prctl
  pread printf prlimit process_madvise process_mrelease profil pselect psiginfo psignal ptsname putc putchar putenv
  puts putw putwc putwchar pwrite qecvt qfcvt qgcvt qsort quick_exit r_debug r_debug_extended raise rand random
  rawmemchr rcbrt read readahead readlink readlinkat realloc reallocarray realpath remainder remap_file_pages remove
  remquo rename renameat renameat2 revoke rewind rhypot rindex rint rmdir rnorm rnorm3d rnorm4d round roundeven
  rpmatch rsqrt sbrk scalb scalbln scalbn scanf secure_getenv seed48 select setbuf setbuffer setdomainname setegid
  setenv seteuid setgid sethostid sethostname setitimer setlinebuf setlocale setlogin setns setpayload setpayloadsig
  setpgid setpgrp setpriority setregid setresgid setresuid setreuid setrlimit setsid setstate settimeofday setuid
  setusershell setvbuf shm_open shm_unlink sigabbrev_np sigaddset sigaltstack sigandset sigblock sigdelset sigdescr_np
  sigemptyset sigfillset siggetmask sighold sigignore siginterrupt sigisemptyset sigismember signal signbit
  significand sigorset sigpause sigpending sigprocmask sigqueue sigrelse sigreturn sigset sigsetmask sigsuspend
  sigtimedwait sigwait sigwaitinfo sin sincos sincospi sinh sinpi sleep snprintf splice sprintf sqrt srand srand48
  srandom sscanf ssignal stpcpy stpncpy strcasecmp strcasestr strcat strchr strchrnul strcmp strcoll strcpy strcspn
  strdup strerror strerrordesc_np strerrorname_np strfromd strfromf strfroml strfry strftime strlen strncasecmp
  strncat strncmp strncpy strndup strnlen strpbrk strptime strrchr strsep strsignal strspn strstr strtod strtof strtok
  strtol strtold strtoq strtoul strtouq strverscmp strxfrm swab swprintf swscanf symlink symlinkat sync
  sync_file_range syncfs syscall sysconf system sysv_signal tan tanh tcgetpgrp tcsetpgrp tee tempnam tgamma tgkill
  time timegm timelocal timespec_get timespec_getres tmpfile tmpnam tolower totalorder totalordermag toupper towctrans
  towlower towupper trunc truncate ttyname ttyslot tzset ualarm ufromfp ufromfpx uint2double ull2double ullmax ullmin
  umax umin ungetc ungetwc unlink unlinkat unlockpt unsetenv unshare uselocale usleep utimes valloc vasprintf vdprintf
  vfork vfprintf vfscanf vfwprintf vfwscanf vhangup vmsplice vprintf vscanf vsnprintf vsprintf vsscanf vswprintf
  vswscanf vwprintf vwscanf wait wait3 wait4 waitid waitpid wcpcpy wcpncpy wcrtomb wcscasecmp wcscat wcschr wcschrnul
  wcscmp wcscoll wcscpy wcscspn wcsdup wcsftime wcslen wcsncasecmp wcsncat wcsncmp wcsncpy wcsnlen wcsnrtombs wcspbrk
  wcsrchr wcsrtombs wcsspn wcsstr wcstod wcstof wcstok wcstol wcstold wcstombs wcstoq wcstoul wcstouq wcswcs wcswidth
  wcsxfrm wctob wctomb wctrans wctype wcwidth wmemchr wmemcmp wmemcpy wmemmove wmempcpy wmemset wprintf write wscanf
  y0 y1 yn`.split(/\s+/);

export function isGlobalFunction(name: string): boolean {
  return FAMILIES.test(name) || STEMS.some((stem) => name.startsWith(stem) && ENDING.test(name.slice(stem.length)));
}

// The names that a global function template cannot have in a .cu file, because the language, CUDA or glibc has them.
// Functions are not among them: those are overloaded.
import { isGlobalFunction } from './functions.ts';
import { CPP_KEYWORDS } from './keywords.ts';

/** Matches a whole name against alternatives, which are patterns separated by white space. */
const anyOf = (patterns: string) => new RegExp(`^(?:${patterns.trim().split(/\s+/).join('|')})$`);

const ERRNO =
  `2BIG ACCES ADDR(INUSE|NOTAVAIL) ADV AFNOSUPPORT AGAIN ALREADY BAD(E|F|FD|MSG|R|RQC|SLT) BFONT BUSY CANCELED
  CHILD CHRNG COMM CONN(ABORTED|REFUSED|RESET) DEADLO?C?K DESTADDRREQ DOM DOTDOT DQUOT EXIST FAULT FBIG HOST(DOWN|UNREACH)
  HWPOISON IDRM ILSEQ INPROGRESS INTR INVAL IO IS(CONN|DIR|NAM) KEY(EXPIRED|REJECTED|REVOKED) L[23](HLT|NSYNC|RST)
  LIB(ACC|BAD|EXEC|MAX|SCN) LNRNG LOOP MEDIUMTYPE MFILE MLINK MSGSIZE MULTIHOP NAMETOOLONG NAVAIL NET(DOWN|RESET|UNREACH)
  NFILE NO[A-Z]+ NXIO OPNOTSUPP OVERFLOW OWNERDEAD PERM PFNOSUPPORT PIPE PROTO(NOSUPPORT|TYPE)? RANGE REM(CHG|OTE|OTEIO)
  RESTART RFKILL ROFS SHUTDOWN SOCKTNOSUPPORT SPIPE SRCH SRMNT STALE STRPIPE TIME(DOUT)? TOOMANYREFS TXTBSY UCLEAN UNATCH
  USERS WOULDBLOCK XDEV XFULL`.replace(/\S+/g, 'E$&');

const SIGNALS =
  `ABRT ALRM BUS CH?LD CONT FPE HUP ILL INT IOT? KILL PIPE POLL PROF PWR QUIT RTM(AX|IN) SEGV STK(FLT|SZ) STOP
  SYS TERM TRAP TSTP TT(IN|OU) URG USR[12] VTALRM WINCH XCPU XFSZ`.replace(/\S+/g, 'SIG$&');

const MACROS = String.raw`${ERRNO} ${SIGNALS} BUFSIZ CSIGNAL W?EOF F(APPEND|ASYNC|FSYNC|NDELAY|NONBLOCK) INFINITY MAXFLOAT
  MINSIGSTKSZ NAN NDEBUG NFDBITS NGREG NSIG NULL NZERO SNAN(L|F\d*X?)? L_(ctermid|cuserid|tmpnam) P_tmpdir
  M_[A-Z\d_]+(l|f\d*x?) (PRI|SCN)[diouxX]((FAST|LEAST)?\d+|MAX|PTR) SYS_\w+
  W(CONTINUED|CORE(DUMP|FLAG)|EXITED|EXITSTATUS|IF[A-Z]+|NOHANG|NOWAIT|STOPPED|STOPSIG|TERMSIG|UNTRACED)
  alloca assert(_perror)? errno [bl]e\d\dtoh hto[bl]e\d\d (is|to)ascii(_l)? issubnormal math_errhandling offsetof
  is(alnum|alpha|blank|cntrl|x?digit|graph|lower|print|punct|space|upper)_l pthread_cleanup_\w+ sa_(handler|sigaction)
  sched_priority si_(addr|addr_lsb|arch|band|call_addr|fd|int|lower|overrun|pid|pkey|ptr|status|[su]time|syscall|timerid)
  si_(uid|upper|value) sigev_notify_\w+ sigmask st_[acm]time std(in|out|err) strn?dupa timer(add|clear|cmp|isset|sub)
  va_(arg|copy|end|start)`;

const TYPES = String.raw`DIR FILE Dl_\w+ dirent(64)? dl_find_object drand48_data f_owner_ex fd_(mask|set) file_handle flock(64)?
  iovec itimer(spec|val) (sig)?jmp_buf lconv link_map obstack prctl_mm_map random_data rlimit(64)? rusage
  sched_(attr|param) sig(action|context|event|stack|val) stat(64|x)? time(spec|val|x) tm u_(char|short|int|long)
  u(short|int|long) va_list`;

const VARIABLES = String.raw`daylight environ getdate_err opt(arg|err|ind|opt) program_invocation_(short_)?name signgam
  timezone tzname`;

const CUDA_TYPES = String.raw`dim3 (u?(char|short|int|long|longlong)|float|double)[1-4](_(16|32)a)? (nv_)?half2? nv_bfloat162?
  libraryPropertyType`;

/** The first that matches decides. Each reason completes the sentence "NAME ...". */
const TAKEN: [RegExp, string][] = [
  [anyOf([...CPP_KEYWORDS, 'typeof'].join(' ')), 'is a keyword of C++'],
  [anyOf('main'), "is the program's entry point"],
  [anyOf('std abi posix'), 'is a namespace of the C++ library'],
  [anyOf('cooperative_groups cub cuda nv nvcuda thrust'), 'is a namespace of the CUDA toolkit'],
  [anyOf('threadIdx blockIdx blockDim gridDim warpSize'), 'is a built-in variable of CUDA'],
  [anyOf(CUDA_TYPES), 'is a type of CUDA'],
  [anyOf(String.raw`cuda([A-Z]|library)\w* CU[a-z]\w* CUDA\w* NV_\w+`), "has the form of CUDA's own names"],
  [anyOf('linux unix'), 'is a macro that the compiler defines'],
  [anyOf(MACROS), 'is a macro of the C library'],
  [anyOf(TYPES), 'is a type of the C library'],
  [anyOf(VARIABLES), 'is a variable of the C library'],
  [anyOf('dlopen dlsym'), 'is a function of the C library that cannot be overloaded here'],
  [/_t$/, 'ends in _t, which is reserved for the types of the C library'],
  [/^[A-Z\d]+_[A-Z\d_]+$/, "is in capitals with an underscore, as the system's macros are"],
];

/** Completes the sentence "NAME ...", or is undefined if the name is free. */
export function whyTaken(name: string): string | undefined {
  return TAKEN.find(([pattern]) => pattern.test(name))?.[1];
}

/** The same for a namespace, which cannot share a function's name either. */
export function whyNotNamespace(name: string): string | undefined {
  return whyTaken(name) ?? (isGlobalFunction(name) ? 'is a function of the C library or of CUDA' : undefined);
}

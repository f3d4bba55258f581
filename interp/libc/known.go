package libc

import "strings"

// IsKnownToLLVM reports whether LLVM gives a function of this name a meaning, whether or not it has a model here.
func IsKnownToLLVM(name string) bool {
	for _, prefix := range [...]string{"_Znw", "_Zna", "_Zdl", "_Zda", "??2@", "??3@", "??_U@", "??_V@", "__size_returning_new",
		"__kmpc_", "__small_", "__isoc99_", "__atomic_", "__sincospi", "__cxa_guard_", "_IO_", "memset_pattern", "vec_", "exec", "objc_"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	name = strings.TrimPrefix(name, "__")
	for _, suffix := range [...]string{"_chk", "_finite", "_unlocked", "64"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return knownNames[name]
}

var knownNames = func() map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(`acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh cospi erf exp exp10 exp2
		expm1 fabs fdim floor fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp log log10 log1p log2 logb modf nan
		nearbyint pow remainder remquo rint round roundeven scalbln scalbn sin sincos sinh sinpi sqrt tan tanh tgamma trunc`) {
		names[name], names[name+"f"], names[name+"l"] = true, true, true
	}
	for name := range strings.FieldsSeq(`_Exit _ZSt9terminatev abort abs access aligned_alloc atexit atof atoi atol atoll bcmp bcopy bzero
		calloc chmod chown clearerr closedir ctermid cxa_atexit cxa_throw exit fclose fdopen feof ferror fflush ffs ffsl ffsll fgetc
		fgetpos fgets fileno fiprintf flockfile fls flsl flsll fopen fork fprintf fputc fputs fread free fscanf fseek fseeko fsetpos fstat
		fstatvfs ftell ftello ftrylockfile funlockfile fwrite getc getchar getenv getitimer getlogin_r getpwnam gets gettimeofday htonl htons
		iprintf isascii isdigit labs lchown llabs lstat malloc memalign memccpy memchr memcmp memcpy memmove mempcpy memrchr memset mkdir
		mktime ntohl ntohs nvvm_reflect open opendir pclose perror popen posix_memalign pread printf putc putchar puts pvalloc pwrite qsort
		read readlink realloc reallocarray reallocf realpath remove rename rewind rmdir scanf setbuf setitimer setvbuf siprintf snprintf
		sprintf sscanf stat statvfs stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn strdup strlcat strlcpy strlen
		strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtod strtof strtok strtok_r strtol strtold
		strtoll strtoul strtoull strxfrm system times tmpfile toascii uname ungetc unlink unsetenv utime utimes valloc vfprintf vfscanf
		vprintf vscanf vsnprintf vsprintf vsscanf wcslen write`) {
		names[name] = true
	}
	return names
}()

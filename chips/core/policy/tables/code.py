"""Interpreters, and the words that make code given on the command line more than routine."""

_NODE = (
    "-epr= -c --eval= --print= --require= --import= --loader= --test --check --watch --env-file="
    " --input-type= --enable-source-maps --no-warnings --max-old-space-size --trace-warnings"
    " --experimental-vm-modules --experimental-strip-types --test-reporter= --test-name-pattern="
    " --experimental-test-coverage --expose-gc --transpile-only --esm",
    "-e -p --eval --print",
)
_PYTHON = ("-BuOIEsSqb -WXc=", "-c")
# Each one's options, and those of them that give code.
INTERPRETERS = {
    **dict.fromkeys(("python", "pypy"), _PYTHON),
    **dict.fromkeys(("node", "nodejs", "tsx", "ts-node", "vite-node", "nodemon"), _NODE),
    "ruby": ("-wcnpl -eIr=", "-e"),
    "perl": ("-wcnpla07 -i~ -eEI= -M~", "-e -E"),
    "php": ("-l -rd=", "-r"),
    "lua": ("-e=", "-e"),
    "rscript": ("-e= --vanilla", "-e"),
    "julia": ("-e= --project", "-e"),
}
# These run code too, and are never routine.
OTHER_INTERPRETERS = "osascript ipython expect tclsh ed ex vi vim nvim emacs gdb"

DELETES = """
    rmtree unlink unlinkSync rmSync rmdir rmdirSync removedirs rimraf rm rm_rf rm_r rm_f emptyDir
    remove_tree remove_entry removeSync send2trash emptyDirSync
"""
REACHES_FURTHER = """
    subprocess system popen Popen spawn spawnSync execSync execFile execFileSync child_process exec
    execv execve execvp execl execle execlp posix_spawn getattr
    spawnl spawnlp spawnv spawnvp system2 execa execaSync shelljs zx plumbum sh renames force
    shell_exec passthru proc_open qx Open3 pty pexpect ctypes kill killpg fork
    eval Function __import__ importlib __builtins__ __dict__ runpy pickle marshal b64decode
    shutil FileUtils chmod chown symlink symlinkSync truncate
    socket urllib urllib3 requests httpx aiohttp http https fetch axios net Net LWP smtplib ftplib
    paramiko boto3 stripe webbrowser
    psycopg psycopg2 asyncpg pymysql pymongo redis create_engine execute executemany executescript
    PrismaClient to_sql bulk_update docker kubernetes azure googleapiclient mongoose knex
    environ getenv ENV env expanduser expandvars home homedir chdir parent parents pardir
"""
WRITES = """
    write write_text write_bytes writeFile writeFileSync appendFile appendFileSync rename renameSync
    copyFile copyFileSync cpSync file_put_contents to_csv save dump
"""

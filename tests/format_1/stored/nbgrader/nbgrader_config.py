c = get_config()

c.CourseDirectory.course_id = "nbgrader"

# The folder through which assignments are handed out and in. Everyone must be able to write to it.
# c.Exchange.root = "/usr/local/share/nbgrader/exchange"

# Runs students' code with no sandbox. Only for code that you trust.
# c.DlAutograder.unconfined = True

# BEGIN dl-autograder. `autograder nbgrader` rewrites this block: put your own settings outside it.
try:
    import autograder.platforms.nbgrader.hooks
except ImportError as error:
    # An error here would make nbgrader drop this whole file.
    __import__("warnings").warn(f"dl-autograder's assignments cannot be graded here: {error}")
else:
    autograder.platforms.nbgrader.hooks.install()
    get_config().DlAutograder.courses = {
        'week1': '@ROOT@/course',
    }
# END dl-autograder

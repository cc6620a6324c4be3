/* What the checker's files share. It gives each expression its type and phase, turns abstract
 * values into concrete ones in place, and evaluates const-expressions as it goes. */
#ifndef SHOAL_COMPILE_WGSL_CHECK_H
#define SHOAL_COMPILE_WGSL_CHECK_H

#include "compile/wgsl/builtins.h"
#include "compile/wgsl/fold.h"
#include "compile/wgsl/names.h"

/* What a name means if nothing declared hides it; otherwise NULL, and `name->symbol` is set. */
const predeclared *check_name(expr *name);

/* "a type", "a function" and so on. */
const char *check_describe(const expr *name);
void check_template_count(compiler *c, const expr *name, unsigned least, unsigned most);

datatype *check_specifier(compiler *c, expr *e);
datatype *check_buffer_type(compiler *c, const expr *e);

/* A template argument that sizes a type, and so is evaluated wherever it stands. */
void check_size(compiler *c, expr *size, const char *what);
void check_scalar_enabled(compiler *c, scalar_kind scalar, span at);

/* Reads the address space and the access mode, which may be NULL, of a variable or a pointer. */
void check_space(compiler *c, expr *space_name, expr *access_name, address_space *space,
                 access_mode *access);
void check_store_type(compiler *c, address_space space, access_mode access, const datatype *type,
                      span at);

/* The result may be a reference, or the nothing that a call returns. */
void check_expr(compiler *c, expr *e);

/* The result is a value, read from memory if need be. */
datatype *check_value(compiler *c, expr *e);

/* Sets the type of a node whose operands are checked, and its phase and value from theirs. */
void check_finish(compiler *c, expr *e, datatype *type, phase least);

/* Converts a checked value, if it can be without being asked. */
bool check_try_convert(compiler *c, expr *e, datatype *type);
void check_convert(compiler *c, expr *e, datatype *type, const char *what);
datatype *check_concretize(compiler *c, expr *e);
void check_phase(compiler *c, const expr *e, phase latest, const char *what);

/* Checks an i32 or u32 that is known by `latest`. */
void check_integer(compiler *c, expr *e, phase latest, const char *what);

/* The variable or parameter that a reference or a pointer leads into. */
symbol *check_root(const expr *e);
void check_note_access(compiler *c, const expr *e, unsigned mode);
void check_note_fragment_only(compiler *c, const char *what, span at);

void check_call(compiler *c, expr *e);
void check_builtin(compiler *c, expr *e, const builtin *row);

/* These give NULL where no overload fits. */
datatype *check_texture_call(compiler *c, expr *e);
datatype *check_view_call(compiler *c, expr *e, const expr *callee);

/* The operands' types, between commas. */
const char *check_operand_text(compiler *c, const expr *e);

void check_variable(compiler *c, symbol *decl);
void check_assertion(compiler *c, expr *condition);
void check_body(compiler *c, symbol *decl);

void check_io_attributes(compiler *c, attribute *list);
void check_entry_point(compiler *c, symbol *decl);

/* Which built-in value a compute entry point's parameter, or a member of one, is. */
input_id check_input(compiler *c, const symbol *decl);

#endif

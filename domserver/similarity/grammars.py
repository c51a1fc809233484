"""What tree-sitter's grammars call things. They agree enough to share these tables."""

from domserver.similarity.outline import Kind

BY_EXTENSION = {
    **dict.fromkeys(("c", "h", "cpp", "cc", "cxx", "c++", "hpp"), "cpp"),
    **dict.fromkeys(("py", "py2", "py3"), "python"),
    **dict.fromkeys(("js", "mjs", "cjs"), "javascript"),
    "java": "java",
    "kt": "kotlin",
    "rs": "rust",
    "go": "go",
    "cs": "c_sharp",
}
TITLES = {
    "cpp": "C and C++",
    "python": "Python",
    "javascript": "JavaScript",
    "java": "Java",
    "kotlin": "Kotlin",
    "rust": "Rust",
    "go": "Go",
    "c_sharp": "C#",
}
SCRIPTS = ("python", "javascript", "c_sharp")


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


SKIPPED = _names(
    """comment line_comment block_comment multiline_comment shebang hash_bang_line
    import import_declaration import_statement import_from_statement future_import_statement
    package_declaration package_clause package_header using_directive using_declaration
    use_declaration preproc_include preproc_call preproc_def preproc_function_def
    global_statement nonlocal_statement pass_statement line_continuation modifiers modifier
    attribute_item attribute_list throws access_specifier storage_class_specifier type_qualifier
    template_parameter_list type_parameters dimensions namespace_identifier"""
)
# A type gives no word, so that widening one changes nothing. It keeps what it names alive.
TYPES = _names(
    """primitive_type sized_type_specifier template_type type_identifier type_descriptor
    placeholder_type_specifier integral_type floating_point_type boolean_type void_type
    generic_type array_type scoped_type_identifier type_arguments predefined_type implicit_type
    user_type type slice_type map_type reference_type type_definition alias_declaration
    template_argument_list formal_parameters parameter_list function_value_parameters"""
)
NAMES = _names(
    """identifier field_identifier property_identifier statement_identifier
    shorthand_property_identifier private_property_identifier"""
)
_NUMBERS = _names(
    """number number_literal integer float integer_literal int_literal float_literal real_literal
    decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal
    decimal_floating_point_literal"""
)
_TEXTS = _names(
    """string string_literal char_literal character_literal rune_literal raw_string_literal
    interpreted_string_literal verbatim_string_literal template_string"""
)
LEAVES: dict[str, Kind] = {
    **dict.fromkeys(NAMES, "name"),
    **dict.fromkeys(_NUMBERS, "number"),
    **dict.fromkeys(_TEXTS, "text"),
}
BRANCHES = _names("if_statement if_expression while_statement while_expression preproc_if")
FUNCTIONS = _names(
    """function_definition function_declaration method_declaration method_definition function_item
    constructor_declaration local_function_statement generator_function_declaration
    macro_definition"""
)
CLASSES = _names(
    """class_declaration class_definition class_specifier struct_specifier struct_declaration
    interface_declaration enum_declaration record_declaration object_declaration struct_item"""
)
DECLARATORS = _names(
    """variable_declarator let_declaration const_item static_item var_spec const_spec
    short_var_declaration property_declaration"""
)
C_DECLARATIONS = _names("declaration field_declaration")
ASSIGNMENTS = _names(
    """assignment assignment_expression assignment_statement augmented_assignment
    augmented_assignment_expression compound_assignment_expr update_expression
    postfix_unary_expression inc_statement dec_statement"""
)
STATEMENT_HOLDERS = _names("expression_statement statement_list block")
WRAPPERS = _names("reference_declarator variable_declaration expression_list")
BEFORE_TARGETS = SKIPPED | {"mutable_specifier", "visibility_modifier"}

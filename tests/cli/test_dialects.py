from list_functions import PAGE, page


def test_the_page_of_functions_is_current():
    assert PAGE.read_text() == page(), "run tools/list_functions.py"

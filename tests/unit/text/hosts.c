#include "unit.h"

#include "text/hosts.h"

static void check_urls(const char *list, const char *const *urls, size_t count, bool expected)
{
    fm_hosts hosts = {0};
    fm_buffer scratch = {0};
    fm_error error;
    require(fm_hosts_add(&hosts, fm_span_of(list), &error) && fm_hosts_seal(&hosts, &error));
    for (size_t i = 0; i < count; i++) {
        if (fm_hosts_has(&hosts, fm_span_of(urls[i]), &scratch) != expected) {
            fail_msg("%s", urls[i]);
        }
    }
    fm_buffer_free(&scratch);
    fm_hosts_free(&hosts);
}

static void a_host_or_a_domain_above_it_matches(void **state)
{
    (void)state;
    static const char list[] = "example.com\n3.4\n10.0.0.1\n[::1]\nbücher.de\n";
    static const char *const inside[] = {
        "http://example.com",         "HTTPS://A.b.EXAMPLE.Com.:8080/x",
        "ftp://me:p@ss@example.com/", "//example.com?q",
        "example.com/a//b",           "example.com:80",
        " http://example.com#x\n",    "http://example.com\\@other.org/",
        "http://10.0.0.1:1/",         "http://[::1]:80/",
        "http://www.BÜCHER.de/",
    };
    static const char *const outside[] = {
        "http://notexample.com",
        "http://example.com.org",
        "http://example.com@other.org",
        "http://other.org/example.com",
        "other.org/?u=http://example.com",
        "http://com",
        "http://other.org?me@example.com",
        "http://1.2.3.4/",
        "",
        "http://",
        ".",
        "http://[::2]",
    };
    check_urls(list, inside, FM_COUNT(inside), true);
    check_urls(list, outside, FM_COUNT(outside), false);
    check_urls("", inside, FM_COUNT(inside), false);
}

static void lists_are_read_as_people_keep_them(void **state)
{
    (void)state;
    static const char *const hosts[] = {"x.a.org", "b.org", "c.org", "d.org",
                                        "e.org",   "f.org", "g.org"};
    static const char *const others[] = {"0.0.0.0", "h.org", "org"};
    static const char list[] = "# h.org\r\n\r\n A.org. \r\n.b.org\n*.c.org # why\n"
                               "0.0.0.0\td.org  e.org\nhttps://f.org/\ng.org:443";
    check_urls(list, hosts, FM_COUNT(hosts), true);
    check_urls(list, others, FM_COUNT(others), false);
    check_urls("a.org\rb.org\r", hosts, 2, true);
}

static void what_is_no_host_is_refused_at_its_line(void **state)
{
    (void)state;
    static const char *const lists[] = {"a\na.org/page", "a\n1,a.org", "\n||a.org^",
                                        "\na.org b.org", "\n.",        "\n\xff.org"};
    for (size_t i = 0; i < FM_COUNT(lists); i++) {
        fm_hosts hosts = {0};
        fm_error error;
        assert_false(fm_hosts_add(&hosts, fm_span_of(lists[i]), &error));
        assert_error(&error, "is not a host");
        assert_int_equal(error.line, 2);
        fm_hosts_free(&hosts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_or_a_domain_above_it_matches),
        cmocka_unit_test(lists_are_read_as_people_keep_them),
        cmocka_unit_test(what_is_no_host_is_refused_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
